// Heads-up Razz as a game for the solver. The engine plays it, and the bot's own abstraction reads the views.
import { Feature, readBetting, readCards } from "../../../bots/lib/cfr/features.ts";
import type { Preset } from "../../../bots/lib/presets.ts";
import { findRows, MOST_TABLES, ROWS } from "../../../bots/lib/cfr/tables.ts";
import { parseCards } from "../../../src/game/cards.ts";
import { Intent } from "../../../src/game/hand.ts";
import { dealNumbered, handOf, type State, stateAt } from "../../../src/kit/state.ts";
import { stakesOf } from "../../../src/kit/table.ts";
import { bucketsAt, type Ending, type Game, type Node } from "./game.ts";

const LOW_BOARD = parseCards("Ac 2c 3c 4c");
const HIGH_BOARD = parseCards("Kc Qc Jc Tc");

export function makeRazz(preset: Preset): Game {
  const state = headsUp(preset);
  const features = new Int32Array(Feature.Count);
  return {
    rows: ROWS,
    root: bettingTree(preset),
    deal(stream, dealt) {
      dealNumbered(state, [stream.next(), stream.next(), stream.next(), stream.next()], 0);
      // A raise and a call on third street, and two checks on the others, show each street to each seat once.
      for (let round = 0; round < 5; round++) {
        dealt.openers[round] = state.actor;
        for (let turn = 0; turn < 2; turn++) {
          readCards(state.view(), features);
          findRows(round + 3, features, dealt.buckets, bucketsAt(round, state.actor));
          state.step(round + turn === 0 ? Intent.Raise : Intent.Call);
        }
      }
      dealt.showdown = Math.sign(state.payoffs()[0]!);
    },
  };
}

/** A table that is still to be dealt. */
export function headsUp(preset: Preset): State {
  return stateAt(stakesOf({ rules: { preset } }));
}

/** What the betting adds to a row of each table. A row is a sum over its features, so the cards' part stands apart. */
function contextsOf(street: number, betting: Int32Array): number[] {
  const [rows, firsts] = [new Int32Array(MOST_TABLES), new Int32Array(MOST_TABLES)];
  findRows(street, new Int32Array(Feature.Count), firsts);
  return Array.from({ length: findRows(street, betting, rows) }, (_, table) => rows[table]! - firsts[table]!);
}

/** Every line of betting, found by stepping the engine. Lines that no player can tell apart share their nodes. */
function bettingTree(preset: Preset): Node {
  const known = new Map<string, Node>();
  const betting = new Int32Array(Feature.Count);

  /** Where a step leads, or with `null` the deal. If it ends the street, it is taken once with each seat holding the lower board. */
  function follow(from: State, intent: Intent | null, turn: number): Node {
    const withLowBoard = (seat: number): State => {
      const state = from.clone();
      for (let i = 0; i < 4; i++) {
        handOf(state).deal.replace(seat, 2 + i, LOW_BOARD[i]!);
        handOf(state).deal.replace(1 - seat, 2 + i, HIGH_BOARD[i]!);
      }
      return intent === null ? state.rewind() : state.step(intent);
    };
    const first = withLowBoard(0);
    if (first.done) {
      const hand = handOf(first);
      const shown = hand.wentToShowdown();
      return { kind: "ending", chips: shown ? 0 : hand.net(0), stake: shown ? hand.invested(0) : 0 };
    }
    if (intent !== null && first.street === from.street) return decisionAt(first, turn);
    const [one, other] = [decisionAt(first, 0), decisionAt(withLowBoard(1), 0)];
    return { kind: "opening", round: first.street - 3, bySeat: first.actor === 0 ? [one, other] : [other, one] };
  }

  function decisionAt(state: State, turn: number): Node {
    const { seat, street, pot } = state.view();
    readBetting(state.view(), betting);
    const name = [street, seat, pot, betting[Feature.Bets], betting[Feature.Story]].join();
    const legal = state.legal();
    const node = known.get(name) ?? {
      kind: "decision",
      seat,
      round: street - 3,
      turn,
      pot,
      contexts: contextsOf(street, betting),
      fold: legal.includes("fold") ? (follow(state, Intent.Fold, turn + 1) as Ending) : null,
      call: follow(state, Intent.Call, turn + 1),
      raise: legal.includes("raise") ? follow(state, Intent.Raise, turn + 1) : null,
    };
    known.set(name, node);
    return node;
  }

  return follow(dealNumbered(headsUp(preset), [0, 0, 0, 0], 0), null, 0);
}
