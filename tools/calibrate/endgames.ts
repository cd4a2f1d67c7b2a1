// What an exact best response wins from the trained bots from sixth street on. Until then it plays as the bot does, so
// this is no bound for the whole hand.
import { makePlayer, State } from "razz-arena";
import { keyOf } from "#src/game/keys.js";
import { Stream } from "#src/game/stream.js";
import { Endgame } from "./best-response.ts";
import type { Cut, Figure } from "./study.ts";

/** The solver's settings were chosen on other deals. */
const SEED = "endgames";
const ENDGAMES = { full: 400, quick: 20 };

/** In bb100, by hand: what a best response wins, and what it wins if it comes to sixth street with any cards. */
interface Losses {
  readonly usual: number[];
  readonly toAnyCards: number[];
}

/** Lets a bot play itself until so many hands have reached sixth street. A hand that ends sooner loses nothing. */
async function lossesOf(bot: string, preset: "classic" | "casino", endgames: number): Promise<Losses> {
  const player = await makePlayer(`builtin:${bot}`);
  const stream = new Stream().seed(keyOf(SEED, preset), 0, 0);
  const random = (): number => stream.fraction();
  const losses: Losses = { usual: [], toAnyCards: [] };
  for (let found = 0; found < endgames;) {
    const state = State.deal({ seats: 2, rules: { preset } }, random);
    while (!state.done && state.street < 6) state.step(await player.act(state.view()), random);
    const endgame = state.done ? null : new Endgame(state);
    if (endgame) found++;
    // What the better board is worth cancels between the seats.
    const bySeat = endgame ? [0, 1].map((seat) => endgame.bestResponse(seat, (view) => player.act(view))) : [];
    const bb100 = (key: "chips" | "withAnyCards"): number =>
      bySeat.reduce((sum, won) => sum + (50 * won[key]) / state.rules.bigBet, 0);
    losses.usual.push(bb100("chips"));
    losses.toAnyCards.push(bb100("withAnyCards"));
  }
  return losses;
}

function meanOf(name: string, byHand: readonly number[]): Figure {
  const hands = byHand.length;
  const value = byHand.reduce((sum, each) => sum + each) / hands;
  const variance = byHand.reduce((sum, each) => sum + (each - value) ** 2, 0) / (hands - 1);
  const margin = 1.96 * Math.sqrt(variance / hands);
  return { name, value, unit: " bb100", note: `±${margin.toFixed(2)}, over ${hands} hands` };
}

export default async function* lossesFromSixthStreet({ quick }: Cut): AsyncGenerator<Figure> {
  const endgames = quick ? ENDGAMES.quick : ENDGAMES.full;
  for (const preset of ["classic", "casino"] as const) {
    const solver = await lossesOf("solver", preset, endgames);
    // The quick cut's interval is about ±0.4.
    yield { ...meanOf(`solver, ${preset}`, solver.usual), most: quick ? 1.5 : 1 };
    const cfr = await lossesOf("cfr", preset, endgames);
    yield meanOf(`cfr, ${preset}`, cfr.usual);
    yield meanOf(`blueprint, ${preset}`, (await lossesOf("blueprint", preset, endgames)).usual);
    // The two play alike to fifth street, so they have met the same endgames.
    const gaps = solver.toAnyCards.map((loss, hand) => loss - cfr.toAnyCards[hand]!);
    yield { ...meanOf(`solver less cfr, any cards, ${preset}`, gaps), ...(!quick && { most: 0 }) };
  }
}
