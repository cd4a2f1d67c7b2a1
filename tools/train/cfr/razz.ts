// Heads-up Razz as a game for the solver. The engine plays it, and the bot's own abstraction reads the views.
import { Feature, readBetting, readCards } from "../../../bots/lib/cfr/features.ts";
import type { Preset } from "../../../bots/lib/presets.ts";
import { findRows, MOST_TABLES, ROWS } from "../../../bots/lib/cfr/tables.ts";
import { parseCards } from "../../../src/game/cards.ts";
import { Hand, Intent } from "../../../src/game/hand.ts";
import { resolveRules } from "../../../src/game/rules.ts";
import { viewOf } from "../../../src/bot/view.ts";
import { mayFold } from "../../../src/kit/imagined.ts";
import { bucketsAt, type Ending, type Game, type Node } from "./game.ts";

const LOW_BOARD = parseCards("Ac 2c 3c 4c");
const HIGH_BOARD = parseCards("Kc Qc Jc Tc");

export function makeRazz(preset: Preset): Game {
  const hand = newHand(preset);
  const view = viewOf(hand);
  const features = new Int32Array(Feature.Count);
  return {
    rows: ROWS,
    root: bettingTree(preset),
    deal(stream, dealt) {
      hand.deal.shuffle([stream.next(), stream.next(), stream.next(), stream.next()], 0, 2);
      hand.start();
      // A raise and a call on third street, and two checks on the others, show each street to each seat once.
      for (let round = 0; round < 5; round++) {
        dealt.openers[round] = hand.actor;
        for (let turn = 0; turn < 2; turn++) {
          readCards(view, features);
          findRows(round + 3, features, dealt.buckets, bucketsAt(round, hand.actor));
          hand.act(round + turn === 0 ? Intent.Raise : Intent.Call);
        }
      }
      dealt.showdown = Math.sign(hand.net(0));
    },
  };
}

export function newHand(preset: Preset): Hand {
  return new Hand().setRules(resolveRules({ preset }), 2);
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
  /** One for each depth, since making a hand costs far more than copying one. */
  const hands: Hand[] = [];

  /** Where a step leads. If it ends the street, it is taken once with each seat holding the lower board. */
  function follow(from: Hand, depth: number, turn: number, step: (hand: Hand) => void): Node {
    const withLowBoard = (seat: number): Hand => {
      const hand = (hands[depth] ??= new Hand()).copyFrom(from);
      for (let i = 0; i < 4; i++) {
        hand.deal.replace(seat, 2 + i, LOW_BOARD[i]!);
        hand.deal.replace(1 - seat, 2 + i, HIGH_BOARD[i]!);
      }
      step(hand);
      return hand;
    };
    const first = withLowBoard(0);
    if (first.actor < 0) {
      const shown = first.wentToShowdown();
      return { kind: "ending", chips: shown ? 0 : first.net(0), stake: shown ? first.invested(0) : 0 };
    }
    if (depth > 0 && first.street === from.street) return decisionAt(first, depth, turn);
    const [round, opener] = [first.street - 3, first.actor];
    const [one, other] = [decisionAt(first, depth, 0), decisionAt(withLowBoard(1), depth, 0)];
    return { kind: "opening", round, bySeat: opener === 0 ? [one, other] : [other, one] };
  }

  function decisionAt(hand: Hand, depth: number, turn: number): Node {
    const { actor: seat, street, pot } = hand;
    readBetting(viewOf(hand), betting);
    const name = [street, seat, pot, betting[Feature.Turn], betting[Feature.Story]].join();
    const after = (intent: Intent): Node => follow(hand, depth + 1, turn + 1, (next) => next.act(intent));
    const node = known.get(name) ?? {
      kind: "decision",
      seat,
      round: street - 3,
      turn,
      pot,
      contexts: contextsOf(street, betting),
      fold: mayFold(hand) ? (after(Intent.Fold) as Ending) : null,
      call: after(Intent.Call),
      raise: hand.canRaise() ? after(Intent.Raise) : null,
    };
    known.set(name, node);
    return node;
  }

  const hand = newHand(preset);
  hand.deal.shuffle([0, 0, 0, 0], 0, 2);
  return follow(hand, 0, 0, (next) => next.start());
}
