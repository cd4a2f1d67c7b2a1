// How each kind of match is measured, scored and addressed.
import type { Call } from "../bot/fault.js";
import { mostLoss, startingStacks } from "../game/rules.js";
import { DealsMatch } from "./deals-match.js";
import { FreezeoutMatch } from "./freezeout-match.js";
import type { Match } from "./match.js";
import { type FreezeoutTerms, isFreezeout, rotationsOf, type Terms } from "./terms.js";

/** Luck, and so the adjusted result, is counted in this many parts of a chip. */
export const PARTS_OF_A_CHIP = 65536;
/** Every count of players that can share a place divides this, so shared places and wins stay whole numbers. */
export const PARTS_OF_A_PLACE = 840;
export const PARTS_OF_A_PRIZE: number = 840 * 1_000_000;

/** What a round is scored in. The parts above keep each a whole number. */
export type Measure = "chips" | "adjusted" | "wins" | "place" | "prize";

/** A hand as users name it. Everything counts from 1. `tournament` and `rotation` are for a freezeout. */
export interface HandAddress {
  readonly table: number;
  readonly hand: number;
  readonly tournament?: number;
  readonly rotation?: number;
}

/** A hand as a match knows it. Everything counts from 0. */
export type HandPosition = Pick<Call, "round" | "table" | "rotation" | "hand">;

/** A *play* is one rotation of a deal: a hand, or a whole tournament, whose cards count as one deal. */
export interface MatchKind {
  readonly Match: new (...parts: ConstructorParameters<typeof DealsMatch>) => Match;
  /** What a run's length counts, which is also the name of the key and the option that set it. */
  readonly unit: "hands" | "tournaments";
  /** One of those. */
  readonly noun: string;
  /** A guess at the hands in one play, where it has no fixed length. */
  readonly handsPerPlay: number;
  /** The terms that mean something in this kind alone. */
  readonly ownTerms: readonly (keyof FreezeoutTerms)[];
  /** What names a hand, besides its table and its number. */
  readonly addressKeys: readonly ("tournament" | "rotation")[];
  /** The columns that say which hand an exported row is of. */
  readonly labelColumns: readonly ("table" | "tournament" | "hand" | "deal" | "rotation")[];
  readonly score: Score;
  measures(terms: Terms): Measure[];
  /** The deals of a round that is not short. */
  dealsPerRound(terms: Terms): number;
  /** How much of a run's length one deal is, in all its rotations. */
  lengthOfDeal(terms: Terms): number;
  /** The most chips that a bot can win or lose in one unit of length. */
  mostSwing(terms: Terms): number;
  addressOf(terms: Terms, position: HandPosition): HandAddress;
  positionOf(terms: Terms, address: HandAddress): HandPosition;
  /** Orders two calls of one match by the hand that they are in. */
  compareHands(a: Call, b: Call): number;
}

/** What a run ranks by, in words. */
export interface Score {
  readonly name: string;
  readonly inFull: string;
  /** What it adds up to over a run, above par. */
  readonly total: string;
  /** What a slice of hands is rated in. */
  readonly slices: string;
  /** How many plays it is a rate over. */
  readonly per: number;
  /** Whether it is a share from 0 to 1, shown as a percentage. */
  readonly isShare: boolean;
  /** The score of a bot that neither wins nor loses. */
  par(terms: Terms): number;
}

const DEALS: MatchKind = {
  Match: DealsMatch,
  unit: "hands",
  noun: "hand",
  handsPerPlay: 1,
  ownTerms: ["dealsPerMatch", "start"],
  addressKeys: [],
  labelColumns: ["table", "hand", "deal", "rotation"],
  score: {
    name: "bb100",
    inFull: "big bets won per 100 hands (bb100)",
    total: "big bets won",
    slices: "bb100",
    per: 100,
    isShare: false,
    par: () => 0,
  },
  measures: ({ estimator }) => (estimator === "adjusted" ? ["chips", "adjusted"] : ["chips"]),
  dealsPerRound: ({ dealsPerMatch }) => dealsPerMatch,
  lengthOfDeal: rotationsOf,
  mostSwing: ({ seats, rules }) => (seats - 1) * mostLoss(rules),
  addressOf: (terms, { round, table, rotation, hand }) => ({
    table: table + 1,
    hand: (round * terms.dealsPerMatch + hand) * rotationsOf(terms) + rotation + 1,
  }),
  positionOf(terms, { table, hand }) {
    const rotations = rotationsOf(terms);
    const deal = Math.floor((hand - 1) / rotations);
    const round = Math.floor(deal / terms.dealsPerMatch);
    return { round, table: table - 1, rotation: (hand - 1) % rotations, hand: deal % terms.dealsPerMatch };
  },
  compareHands: (a, b) => a.hand - b.hand || a.rotation - b.rotation,
};

const FREEZEOUT: MatchKind = {
  Match: FreezeoutMatch,
  unit: "tournaments",
  noun: "tournament",
  handsPerPlay: 100,
  ownTerms: ["levels", "payouts"],
  addressKeys: ["tournament", "rotation"],
  labelColumns: ["table", "tournament", "hand", "deal", "rotation"],
  score: {
    name: "prize share",
    inFull: "share of the prizes",
    total: "prize pools won above an even share",
    slices: "chips per 100 hands",
    per: 1,
    isShare: true,
    par: ({ seats }) => 1 / seats,
  },
  measures: () => ["wins", "place", "prize"],
  dealsPerRound: () => 1,
  lengthOfDeal: () => 1,
  mostSwing: (terms) => rotationsOf(terms) * startingStacks(terms.rules, terms.seats).reduce((a, b) => a + b),
  addressOf: (_, { round, table, rotation, hand }) => ({
    table: table + 1,
    tournament: round + 1,
    rotation: rotation + 1,
    hand: hand + 1,
  }),
  positionOf: (_, { table, hand, tournament = 1, rotation = 1 }) => ({
    round: tournament - 1,
    table: table - 1,
    rotation: rotation - 1,
    hand: hand - 1,
  }),
  // The players of all rotations are made before any hand is played.
  compareHands: (a, b) =>
    a.hand < 0 || b.hand < 0 ? DEALS.compareHands(a, b) : a.rotation - b.rotation || a.hand - b.hand,
};

export function kindOf({ format }: Pick<Terms, "format">): MatchKind {
  return format === "freezeout" ? FREEZEOUT : DEALS;
}

/** Whether a term means anything in this kind of match, and is not just another kind's. */
export function appliesTo(terms: Terms, key: keyof FreezeoutTerms): boolean {
  return [DEALS, FREEZEOUT].every((kind) => kind === kindOf(terms) || !kind.ownTerms.includes(key));
}

/** The last is the one that the run ranks by. */
export function measuresOf(terms: Terms): Measure[] {
  return kindOf(terms).measures(terms);
}

/** How a run's length divides into rounds. */
export interface Schedule {
  /** All rounds, a short last one too. */
  readonly rounds: number;
  /** The deals of the last round: fewer than `dealsPerMatch` if it is short. */
  readonly lastDeals: number;
  /** The rounds that are not short. */
  readonly fullRounds: number;
}

/** `length` is in the kind's unit, at each table. It is rounded up to whole deals. */
export function scheduleOf(terms: Terms, length: number): Schedule {
  const kind = kindOf(terms);
  const deals = Math.ceil(length / kind.lengthOfDeal(terms));
  const inRound = kind.dealsPerRound(terms);
  const rounds = Math.ceil(deals / inRound);
  const missing = rounds * inRound - deals;
  return { rounds, lastDeals: terms.dealsPerMatch - missing, fullRounds: Math.floor(deals / inRound) };
}

/** What each seat at a table plays in a match of so many deals, in the kind's unit. */
export function playsPerMatch(terms: Terms, deals: number): number {
  return (isFreezeout(terms) ? 1 : deals) * rotationsOf(terms);
}

/** A call to a factory is given the address of its rotation's first hand. */
export function addressOf(terms: Terms, position: HandPosition): HandAddress {
  return kindOf(terms).addressOf(terms, { ...position, hand: Math.max(position.hand, 0) });
}

export function positionOf(terms: Terms, address: HandAddress): HandPosition {
  return kindOf(terms).positionOf(terms, address);
}

/** Orders calls as one worker would reach them: by round, table and hand. */
export function compareCalls(terms: Terms, a: Call, b: Call): number {
  const inMatch = kindOf(terms).compareHands(a, b);
  return a.round - b.round || a.table - b.table || inMatch || a.step - b.step || a.slot - b.slot;
}

/** An address in words: `table 2, hand 1234`. */
export function describeAddress({ table, hand, tournament, rotation }: HandAddress): string {
  const inTournament = tournament === undefined ? "" : `tournament ${tournament}, rotation ${rotation}, `;
  return `table ${table}, ${inTournament}hand ${hand}`;
}

/** An address as the flags of `razz replay`. */
export function addressFlags({ table, hand, tournament, rotation }: HandAddress): string {
  const inTournament = tournament === undefined ? "" : `--tournament ${tournament} --rotation ${rotation} `;
  return `${inTournament}--hand ${hand} --table ${table}`;
}
