// What a board says of the hand behind it: a table, filled once, of how each board of one to four cards ends up.
import { type Card, rankOf } from "razz-arena";
import { Draws, TIERS, RANK_COUNT } from "./draws.ts";

/** How likely a player is to have stayed in with a hole card of each rank, ace first, and with a pair in the hole. */
const STAYS = [1, 1, 1, 1, 1, 1, 0.95, 0.85, 0.7, 0.5, 0.35, 0.25, 0.2];
const STAYS_PAIRED = 0.4;

/** The final hands of a board, or of four cards, are summed up by this many, evenly spaced from best to worst. */
const SAMPLES = 24;
/** A chance of 1, in the table's units. */
export const CERTAIN = 65535;

/** The number of one to four cards, by how many they are, less one, and their ranks. */
const NUMBERS = new Uint16Array(4 * 8192);
const BOARDS: { cards: number; ranks: number }[] = [];
for (let cards = 1; cards <= 4; cards++) {
  for (let ranks = 1; ranks < 8192; ranks++) {
    if (RANK_COUNT[ranks]! <= cards) NUMBERS[8192 * (cards - 1) + ranks] = BOARDS.push({ cards, ranks }) - 1;
  }
}

/** `BEATS[TIERS * board + tier]` is the chance that a final hand in that tier beats the board's, a tie as half. */
export const BEATS = new Uint16Array(TIERS * BOARDS.length);
const BEHIND_BOARD = new Uint8Array(SAMPLES * BOARDS.length);
const FROM_FOUR_CARDS = new Uint8Array(SAMPLES * BOARDS.length);
fillTables();

/** The ranks of the first `count` of some cards. */
export function ranksOf(cards: readonly Card[], count: number): number {
  let ranks = 0;
  for (let i = 0; i < count; i++) ranks |= 1 << (rankOf(cards[i]!) - 1);
  return ranks;
}

/** The number of a board of `cards` up cards with these ranks. Boards of one size have a run of numbers. */
export function boardOf(ranks: number, cards: number): number {
  return NUMBERS[8192 * (cards - 1) + ranks]!;
}

/** The chance that one board's player beats the other's, for someone who sees only the boards. */
export function leadOf(board: number, other: number): number {
  return chanceOf(BEHIND_BOARD, board, other);
}

/** The chance that a hand of four cards with these ranks beats a board. Counting its draws each time is too slow. */
export function earlyChanceOf(ranks: number, board: number): number {
  return chanceOf(FROM_FOUR_CARDS, boardOf(ranks, 4), board);
}

/** The tier of a board's middling final hand. */
export function medianOf(board: number): number {
  return BEHIND_BOARD[SAMPLES * board + SAMPLES / 2]!;
}

/** The same for a hand of four cards with these ranks. */
export function earlyMedianOf(ranks: number): number {
  return FROM_FOUR_CARDS[SAMPLES * boardOf(ranks, 4) + SAMPLES / 2]!;
}

function chanceOf(samples: Uint8Array, number: number, board: number): number {
  // A bundler turns a module's constants into variables, which a loop would read again on each pass.
  const beats = BEATS;
  const row = TIERS * board;
  let sum = 0;
  for (let at = SAMPLES * number, end = at + SAMPLES; at < end; at++) sum += beats[row + samples[at]!]!;
  return sum / (SAMPLES * CERTAIN);
}

function fillTables(): void {
  const draws = new Draws();
  BOARDS.forEach(({ cards, ranks }, board) => {
    const shares = sharesBehind(ranks, cards, draws);
    for (let tier = 0, worse = 1; tier < TIERS; tier++) {
      worse -= shares[tier]!;
      BEATS[TIERS * board + tier] = Math.round(CERTAIN * (worse + shares[tier]! / 2));
    }
    BEHIND_BOARD.set(samplesOf(shares), SAMPLES * board);
    if (cards < 4) return;
    draws.list(ranks, 4, []).addTo(shares.fill(0), 1);
    FROM_FOUR_CARDS.set(samplesOf(shares), SAMPLES * board);
  });
}

function samplesOf(shares: Float64Array): number[] {
  const samples: number[] = [];
  for (let tier = 0, better = 0; tier < TIERS; tier++) {
    better += shares[tier]!;
    while (samples.length + 0.5 < better * SAMPLES) samples.push(tier);
  }
  return samples;
}

/** The chance of each tier, over every pair of hole cards and every draw behind a board. */
function sharesBehind(ranks: number, cards: number, draws: Draws): Float64Array {
  const unseen = (rank: number): number => 4 - ((ranks >> rank) & 1);
  const weights = new Float64Array(TIERS);
  let total = 0;
  for (let high = 0; high < 13; high++) {
    for (let low = 0; low <= high; low++) {
      const pairs = low < high ? unseen(low) * unseen(high) : (STAYS_PAIRED * unseen(low) * (unseen(low) - 1)) / 2;
      const weight = pairs * STAYS[low]! * STAYS[high]!;
      draws.list(ranks | (1 << low) | (1 << high), cards + 2, []).addTo(weights, weight);
      total += weight;
    }
  }
  return weights.map((weight) => weight / total);
}
