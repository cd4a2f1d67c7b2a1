import { InputError, messageOf } from "../../base/errors.js";
import { assignSuits, type Card, rankOf, scanCards, suitOf, type WrittenCard } from "../cards.js";
import { countBits } from "../low.js";
import { MAX_SEATS, MIN_SEATS } from "../seats.js";
import { type Key, mix, Stream } from "../stream.js";
import { countHeadsUp } from "./heads-up.js";
import { countMany, type Matchup, type Outcomes, runOutsToList, sampleRunOuts } from "./matchup.js";

/** Cards as text, such as `"A23"` or `"?? Kh"`, or as a list. `?` and `null` stand for a card that is not known. */
export type PartialCards = string | readonly (Card | null)[];

/** What else {@link equity} knows of the deck, and how it samples. */
export interface EquityOptions {
  /** Cards that are out of play. Unknown ones matter only where they leave the deck short on seventh street. */
  readonly dead?: PartialCards | undefined;
  /** The community card, once it is dealt. It belongs to every hand. */
  readonly community?: string | Card | undefined;
  /** How many run-outs to draw where counting them all would take longer: 10,000 by default. */
  readonly samples?: number | undefined;
  /** Fixes the run-outs that are drawn. There is a default, so the same question always gets the same answer. */
  readonly seed?: string | number | bigint | undefined;
  /** A stream to take the seed from instead, such as a player's `random`. An exact answer does not call it. */
  readonly random?: (() => number) | undefined;
}

/** How one hand fares at the showdown. Each figure is from 0 to 1. */
export interface HandEquity {
  /** Its mean share of the pot. */
  readonly equity: number;
  /** The chance that it wins alone. */
  readonly win: number;
  /** The chance that it shares the pot. */
  readonly tie: number;
  /** The standard error of `equity`; 0 if that is exact. */
  readonly stderr: number;
}

/** What {@link equity} found. */
export interface Equity {
  /** In the order given. */
  readonly hands: readonly HandEquity[];
  /** Whether every run-out was counted. */
  readonly exact: boolean;
  /** How many run-outs were drawn; 0 if the answer is exact. */
  readonly samples: number;
  /** Whether seventh street is one community card. */
  readonly community: boolean;
}

const MAX_SAMPLES = 1_000_000_000;
/** Listing a run-out costs a fraction of drawing one, and an exact answer is worth a little more time. */
const LISTED_PER_SAMPLE = 20;

function readCards(cards: PartialCards, place: string): WrittenCard[] {
  try {
    if (typeof cards === "string") return scanCards(cards);
    return cards.map((card) => {
      if (card === null) return { rank: null, suit: null };
      if (typeof card !== "number" || !Number.isInteger(card) || card < 0 || card > 51) {
        throw new InputError(`${JSON.stringify(card)} is no card. Give text, or cards from a view or parseCards`);
      }
      return { rank: rankOf(card), suit: suitOf(card) };
    });
  } catch (error) {
    throw new InputError(`${place}: ${messageOf(error)}`);
  }
}

/** The matchup that the cards describe, and whether it ends with a community card, known or not. */
function matchupOf(given: readonly PartialCards[], options: EquityOptions): { matchup: Matchup; community: boolean } {
  if (!Array.isArray(given) || given.length < MIN_SEATS || given.length > MAX_SEATS) {
    const count = Array.isArray(given) ? `, not ${given.length}` : ", as a list";
    throw new InputError(`equity takes ${MIN_SEATS} to ${MAX_SEATS} hands${count}. Write ? for a hand that is unknown`);
  }
  const { community: last = "" } = options;
  const dead = readCards(options.dead ?? [], "dead cards");
  const board = readCards(typeof last === "string" ? last : [last], "community card");
  if (board.length > 1) throw new InputError(`there is one community card, not ${board.length}`);
  const listed = given.map((cards: PartialCards, index) => {
    const hand = readCards(cards, `hand ${index + 1}`);
    if (hand.length > 7) throw new InputError(`hand ${index + 1} has ${hand.length} cards, and a hand has at most 7`);
    return hand;
  });

  const count = listed.length;
  const beforeSeventh = 52 - dead.length - 6 * count;
  if (beforeSeventh < 1)
    throw new InputError(`${count} hands leave room for ${51 - 6 * count} dead cards, not ${dead.length}`);
  const community = board.length > 0 || beforeSeventh < count;
  const hands = community ? listed.map((hand) => hand.slice(0, 6)) : listed;
  // A hand may list the community card as its seventh, as a view's cards do.
  const sevenths = community ? [...board, ...listed.flatMap((hand) => hand.slice(6))] : [];
  const known = sevenths.filter(({ rank }) => rank !== null);
  const shared = known.find(({ suit }) => suit !== null) ?? known[0];
  if (known.some(({ rank, suit }) => rank !== shared!.rank || (suit !== null && suit !== shared!.suit))) {
    const why = board.length > 0 ? "" : `the deck is too short to give ${count} hands a seventh card each, so `;
    throw new InputError(`${why}every hand's seventh card must be the one community card`);
  }

  const left = Array<number>(13).fill(4);
  const ranks = assignSuits([shared ? [shared] : [], dead, ...hands]).map((cards) =>
    cards.filter((card) => card !== null).map((card) => rankOf(card) - 1),
  );
  for (const group of ranks) for (const rank of group) left[rank]!--;
  const common = ranks[0]!;
  const matchup = {
    hands: ranks.slice(2).map((own) => [...own, ...common]),
    left,
    shared: community && common.length === 0,
  };
  return { matchup, community };
}

function streamOf({ seed = 0, random }: EquityOptions): Stream {
  const text = random ? `${random()}` : `${seed}`;
  const word = (start: number): number => {
    let hash = start;
    for (let at = 0; at < text.length; at++) hash = mix(hash + text.charCodeAt(at));
    return hash;
  };
  const key: Key = [word(1 << 20), word(2 << 20), word(3 << 20), word(4 << 20)];
  return new Stream().seed(key, 0, 0);
}

function equityOf(hand: number, outcomes: Outcomes, samples: number): HandEquity {
  let total = 0;
  let tie = 0;
  let shares = 0;
  let squares = 0;
  for (let winners = 1; winners < outcomes.length; winners++) {
    const count = outcomes[winners]!;
    total += count;
    if (((winners >> hand) & 1) === 0) continue;
    const ways = countBits(winners);
    if (ways > 1) tie += count;
    shares += count / ways;
    squares += count / (ways * ways);
  }
  const mean = shares / total;
  const stderr = samples === 0 ? 0 : Math.sqrt(Math.max(0, squares / total - mean * mean) / (samples - 1));
  return { equity: mean, win: outcomes[1 << hand]! / total, tie: tie / total, stderr };
}

/**
 * Each hand's share of the pot if all go to the showdown: `equity(["A23", "45K"], { dead: "66" })`.
 * It takes 2 to 8 hands of up to seven cards, and deals whatever is not known. Two hands always get an exact answer;
 * more do where counting is quick, and otherwise a seeded sample with its error.
 */
export function equity(hands: readonly PartialCards[], options: EquityOptions = {}): Equity {
  const { samples: wanted = 10_000 } = options;
  if (!Number.isInteger(wanted) || wanted < 2 || wanted > MAX_SAMPLES) {
    throw new InputError(`samples must be a whole number from 2 to 1,000,000,000, not ${wanted}`);
  }
  const { matchup, community } = matchupOf(hands, options);
  const exact = hands.length === 2 || runOutsToList(matchup) <= LISTED_PER_SAMPLE * wanted;
  const samples = exact ? 0 : wanted;
  const outcomes = Array<number>(1 << hands.length).fill(0);
  if (exact) countRunOuts(matchup, outcomes);
  else sampleRunOuts(matchup, samples, streamOf(options), outcomes);
  return { hands: hands.map((_, hand) => equityOf(hand, outcomes, samples)), exact, samples, community };
}

/** Adds every run-out of a matchup to `outcomes`. */
function countRunOuts(matchup: Matchup, outcomes: Outcomes): void {
  const count = matchup.hands.length === 2 ? countHeadsUp : countMany;
  if (!matchup.shared) {
    count(matchup, 1, outcomes);
    return;
  }
  for (const [rank, cards] of matchup.left.entries()) {
    if (cards === 0) continue;
    const hands = matchup.hands.map((ranks) => [...ranks, rank]);
    count({ hands, left: matchup.left.with(rank, cards - 1), shared: false }, cards, outcomes);
  }
}
