import { type Figure, node, sized } from "../measure.ts";

const HANDS = sized(1e6, 2000);

/**
 * Both always call, so that nothing but the engine is timed. A state is made from the view of a hand's first decision, so
 * that the whole hand is still to be played. It prints each one's nanoseconds, at its best of three.
 */
const timing = (seats: number): string => `
  import { Environment, State } from "./dist/index.js";
  const environment = new Environment({ seats: ${seats} });
  const views = Array.from({ length: 1024 }, (_, deal) => (environment.reset("bench", deal), environment.clone().view()));
  const works = {
    environment(deal) {
      environment.reset("bench", deal);
      while (!environment.done) environment.step(environment.view().street > 0 ? "call" : "fold");
      return environment.payoffs()[0];
    },
    state(deal) {
      const state = State.from(views[deal & 1023], Math.random);
      while (!state.done) state.step(state.view().street > 0 ? "call" : "fold");
      return state.payoffs()[0];
    },
  };
  const times = { environment: Infinity, state: Infinity };
  for (let turn = 0; turn < 3; turn++) {
    for (const [name, work] of Object.entries(works)) {
      const began = performance.now();
      for (let deal = 0; deal < ${HANDS}; deal++) work(deal);
      times[name] = Math.min(times[name], (1e6 * (performance.now() - began)) / ${HANDS});
    }
  }
  console.log(JSON.stringify(times));`;

export default async function (figure: Figure): Promise<void> {
  for (const seats of [2, 6]) {
    const { state, environment } = JSON.parse((await node(["--input-type=module", "--eval", timing(seats)])).stdout);
    figure(`a state from a view, played out, in hands of the environment, ${seats} seats`, state / environment, {
      atMost: 3,
      from: `${state.toFixed(0)} and ${environment.toFixed(0)} ns`,
    });
  }
}
