// A version of a bot against plain opponents, on deals that no comparison plays. The controls of a baseline ask how it
// played, and a comparison how long it took.
import { isPromise } from "../../bot/answer.js";
import type { Player } from "../../bot/contract.js";
import { mix } from "../../game/stream.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Match } from "../../match/match.js";
import { withStandIns } from "../../match/stand-in.js";
import type { Task } from "../../pool/task.js";
import type { TaskContext } from "./context.js";

export interface Clock {
  decisions: number;
  /** For how long the bot had a call to answer: in all, and at one stretch. */
  ms: number;
  slowestMs: number;
}

export interface Sampled extends Clock {
  /** Of all the actions. */
  digest: number;
}

/** Added to a task's rounds, so that a bot with a memory does not meet the sample's cards again. */
const FIRST_ROUND = 2 ** 40;

/** It costs next to nothing, always repeats itself, and takes most hands to the later streets. */
const WEIGHTS = Object.freeze({ fold: 1, call: 6, raise: 2 });
const OPPONENT: LoadedBot = { makePlayer: () => ({ act: () => WEIGHTS }) };

/** Plays the task's rounds at each of its tables in turn. The input is the bot's slot. A fault is played as a fold. */
export default async function playSample(context: TaskContext, task: Task<number>): Promise<Sampled[]> {
  const terms = { ...context.job.terms, onFault: "fold" as const, dealsPerMatch: task.deals };
  const results: Sampled[] = [];
  for (const table of task.tables) {
    const result = { digest: 0, decisions: 0, ms: 0, slowestMs: 0 };
    const bot = timed(context.bots.at(table, task.input), result);
    const onHand = ({ hand, counter, rotation }: Match): void => {
      result.digest = (result.digest + mix(hand.history.hash ^ (mix(counter) + rotation))) | 0;
    };
    await context.play(task, task.to - task.from, () => ({
      match: context.makeMatch({ onHand }, terms),
      begin(index) {
        const fixture = context.fixture(task, FIRST_ROUND + task.from + index, table);
        return { ...fixture, loadedBots: fixture.loadedBots.map((_, slot) => (slot === task.input ? bot : OPPONENT)) };
      },
    }));
    results.push(result);
  }
  return results;
}

/** Calls that are open together, as in a batch, count once. */
export function timed(loadedBot: LoadedBot, result: Clock, onTurn = (): void => {}): LoadedBot {
  let open = 0;
  let since = 0;
  const end = (): void => {
    const ms = --open === 0 ? performance.now() - since : 0;
    result.ms += ms;
    result.slowestMs = Math.max(result.slowestMs, ms);
  };
  const time = <T>(call: () => T): T => {
    let answer: T | undefined;
    if (open++ === 0) since = performance.now();
    try {
      return (answer = call());
    } finally {
      if (isPromise(answer)) answer.then(end, end);
      else end();
    }
  };
  return withStandIns(loadedBot, (player): Player => ({
    act: (view) => (result.decisions++, onTurn(), time(() => player.act(view))),
    ...(player.onHandEnd && { onHandEnd: (outcome) => time(() => player.onHandEnd!(outcome)) }),
  }));
}
