// A cheap guess at what a seat will win: half the pot times its *edge*, and a stake times its *swing*. The edge is the
// chance to win the showdown, less the chance to lose it. The swing is what later bets and folds add, from a table.
// Nothing here can bias a result: a poor guess only takes out less noise.
import SWINGS from "../../../assets/swings.json" with { type: "json" };
import type { Hand } from "../../game/hand.js";
import { addRank } from "../../game/low.js";
import { lowestSeat } from "../../game/seats.js";
import { KINDS, outlookAt, type Outlooks, outlooks } from "./outlook.js";

/** Edges and swings are whole numbers, in this many parts of one. */
export const SCALE = 256;

/**
 * The rows of one stage of the swing table, each with a cell for every kind of hand. First come the seat's kinds
 * against each kind of rival. The others come in twos: without the best board, and with it.
 */
const enum Row {
  Own = KINDS,
  OwnByEdge = Own + 2,
  Rival = Own + 4,
  RivalByEdge = Own + 6,
  Count = Own + 8,
}

/** These stages are fourth to seventh street, before and after the rival's card. After them comes a raise on each street. */
export const CARD_STAGES = 8;
/** A cell is written as one character: this code is 0, and each step from it is an eighth. */
export const ZERO_CODE = 85;
export const STEP = 0.125;

/** The swing at this point of third street, which the table leaves out, for an edge of one. */
export const THIRD_STREET_SWING = 1.25;

/** A *trial* tries each rank as one card. There is room for so many: a batch, and then all of one deal of eight seats. */
export const BATCH = 64;
export const MOST_TRIALS = BATCH + 8 * 4 * 8;

let swingTable: Int8Array | null = null;

function readSwings(): Int8Array {
  const text = SWINGS.join("");
  const cells = new Int8Array(text.length);
  for (let at = 0; at < text.length; at++) cells[at] = text.charCodeAt(at) - ZERO_CODE;
  return cells;
}

/** From -1 to 1, for a lead in outlook whose variance is `doubt`. */
function edgeOf(lead: number, doubt: number): number {
  return lead / Math.sqrt(lead * lead + 1.8 * doubt + 1e-6);
}

/** The stage of a seat's next card, after third street. */
export function stageOf(seat: number, rival: number, count: number): number {
  return 2 * (count - 3) + +(rival < seat);
}

/** One seat's position against the other live ones, which count as one rival: the best of them. */
export class Forecast {
  /** After {@link face}: the part of the seat's winnings that each rival pays. */
  readonly shares: Float64Array = new Float64Array(new ArrayBuffer(64));
  /** By trial, after {@link finish}: the surprise in edge, and then in swing. */
  readonly surprises: Int32Array;
  private readonly table = (swingTable ??= readSwings());
  private readonly moments: Float32Array;
  private readonly kinds: Uint8Array;
  /** By seat. */
  protected readonly outlook: Int32Array = new Int32Array(new ArrayBuffer(32));
  protected readonly boards: Int32Array = new Int32Array(new ArrayBuffer(32));
  protected rival = 0;
  private rivalKind = 0;
  protected rivalBoard = 0;
  protected rivalMean = 0.5;
  protected rivalVariance = 0.5;

  constructor({ moments, kinds }: Outlooks = outlooks(), surprises: Int32Array = new Int32Array(2 * MOST_TRIALS)) {
    this.surprises = surprises;
    this.moments = moments;
    this.kinds = kinds;
  }

  /** Notes that a seat holds its first `count` cards. */
  hold({ deal }: Hand, seat: number, count: number): void {
    this.outlook[seat] = outlookAt(count, count === 0 ? 0 : deal.rankMask(seat, count));
    this.boards[seat] = count < 3 ? 0 : deal.boardValue(seat, Math.min(count, 6) - 2);
  }

  /** Sizes up some rivals, by the cards that they were last noted to hold. */
  face(rivals: number): void {
    const { moments, outlook, shares, boards } = this;
    let best = lowestSeat(rivals);
    let mean = moments[2 * outlook[best]!]!;
    let variance = moments[2 * outlook[best]! + 1]!;
    let board = boards[best]!;
    shares[best] = 1;
    if (rivals !== 1 << best) {
      let total = (shares[best] = threatOf(mean));
      for (let rest = rivals & (rivals - 1); rest !== 0; rest &= rest - 1) {
        const seat = lowestSeat(rest);
        const nextMean = moments[2 * outlook[seat]!]!;
        const nextVariance = moments[2 * outlook[seat]! + 1]!;
        // The lower of two uncertain scores is a little below either's mean.
        const gap = nextMean - mean;
        const width = Math.sqrt(gap * gap + 0.64 * (variance + nextVariance) + 1e-6);
        mean = (mean + nextMean - width) / 2;
        variance = nextVariance + (variance - nextVariance) * (0.5 + (0.5 * gap) / width);
        board = Math.min(board, boards[seat]!);
        total += shares[seat] = threatOf(nextMean);
        if (shares[seat]! > shares[best]!) best = seat;
      }
      for (let rest = rivals; rest !== 0; rest &= rest - 1) shares[lowestSeat(rest)]! /= total;
    }
    this.rival = best;
    this.rivalKind = this.kinds[outlook[best]!]!;
    this.rivalBoard = board;
    this.rivalMean = mean;
    this.rivalVariance = variance;
  }

  /**
   * Faces the rivals, and tries each rank as the next card of a seat that was noted to hold `count`. A *surprise* is the
   * value of the card dealt, less the mean of the undealt cards, all times their number. That keeps it whole, so the
   * surprises of the undealt cards add up to exactly 0.
   */
  tryRanks(trial: number, { deal }: Hand, seat: number, rivals: number, count: number, undealt: Undealt): void {
    this.face(rivals);
    const { moments, kinds, rivalKind, rivalBoard, rivalMean, rivalVariance } = this;
    const held = outlookAt(count + 1, count === 0 ? 0 : deal.rankMask(seat, count));
    const dealt = +deal.card(seat, count) >> 2;
    const board = this.boards[seat]!;
    const stage = stageOf(seat, this.rival, count);
    let edges = 0;
    let swings = 0;
    for (let rank = 0; rank < 13; rank++) {
      const at = held | (1 << rank);
      const edge = edgeOf(rivalMean - moments[2 * at]!, rivalVariance + moments[2 * at + 1]!);
      const best = +((count < 6 ? addRank(board, 4 * rank) : board) <= rivalBoard);
      const weight = (rank === dealt ? undealt.total : 0) - undealt.of(rank);
      const swing = count < 3 ? THIRD_STREET_SWING * edge : this.swingOf(stage, kinds[at]!, rivalKind, best, edge);
      edges = (edges + Math.imul(weight, SCALE * edge)) | 0;
      swings = (swings + Math.imul(weight, SCALE * swing)) | 0;
    }
    this.surprises[2 * trial] = edges;
    this.surprises[2 * trial + 1] = swings;
  }

  /** Works out whatever {@link tryRanks} has put off, from one trial up to another. */
  finish(_from: number, _to: number): void {}

  /** The chips that a swing of one is worth as a street begins, where nobody is short. */
  swingStake(hand: Hand, pot: number, rivals: number): number {
    return hand.rules.bigBet * (0.25 + 0.25 * rivals) + pot / 6;
  }

  /** How many more chips the actor can expect from a fold than from a call. */
  gainByFold(hand: Hand): number {
    const owed = hand.toCall(hand.actor);
    if (owed === 0 || hand.isBringIn) return 0;
    // A player that thinks of folding now often folds later, so a call keeps only a part of its share of the pot.
    return owed - 0.6 * ((1 + this.edgeOfActor(hand)) / 2) * (hand.pot + owed);
  }

  /** How many more chips the actor can expect from a raise than from a call. */
  gainByRaise(hand: Hand): number {
    if (!hand.canRaise()) return 0;
    const kind = this.kinds[this.outlook[hand.actor]!]!;
    const best = +(this.boards[hand.actor]! <= this.rivalBoard);
    return (
      hand.betSize * this.swingOf(CARD_STAGES + hand.street - 3, kind, this.rivalKind, best, this.edgeOfActor(hand))
    );
  }

  /** `best` is 1 with the best board, and otherwise 0. */
  protected swingOf(stage: number, kind: number, rivalKind: number, best: number, edge: number): number {
    const { table } = this;
    const first = stage * Row.Count * KINDS;
    const own = first + best * KINDS + kind;
    const rival = first + best * KINDS + rivalKind;
    const flat =
      table[first + rivalKind * KINDS + kind]! + table[own + Row.Own * KINDS]! + table[rival + Row.Rival * KINDS]!;
    return STEP * (flat + edge * (table[own + Row.OwnByEdge * KINDS]! + table[rival + Row.RivalByEdge * KINDS]!));
  }

  private edgeOfActor(hand: Hand): number {
    const at = 2 * this.outlook[hand.actor]!;
    return edgeOf(this.rivalMean - this.moments[at]!, this.rivalVariance + this.moments[at + 1]!);
  }
}

/** A weight that falls steeply as an outlook gets worse. */
function threatOf(mean: number): number {
  const fourth = mean * mean * mean * mean;
  return 1 / (fourth * fourth);
}

/** How many cards of each rank could come next. Ranks count from 0 here. */
export class Undealt {
  /** Four bits for each rank, from the ace to the eight, and from the nine to the king. Two words are quick to copy. */
  low = 0;
  high = 0;
  total = 0;

  set(low: number, high: number, total: number): void {
    this.low = low;
    this.high = high;
    this.total = total;
  }

  /** Becomes a whole deck. */
  fill(): void {
    this.set(0x44444444, 0x44444, 52);
  }

  take(card: number): void {
    const step = 1 << (card & 28);
    // All ones from the nine up. A branch on a card would often be mispredicted.
    const isHigh = (31 - card) >> 31;
    this.low = (this.low - (step & ~isHigh)) | 0;
    this.high = (this.high - (step & isHigh)) | 0;
    this.total = (this.total - 1) | 0;
  }

  of(rank: number): number {
    return ((rank < 8 ? this.low : this.high) >> ((rank & 7) << 2)) & 15;
  }
}
