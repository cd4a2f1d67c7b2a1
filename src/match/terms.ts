import type { Rules } from "../game/rules.js";

/** The stakes of a freezeout for a number of hands. The last level lasts until the tournament ends. */
export interface Level {
  readonly hands: number;
  readonly rules: Rules;
}

interface SharedTerms {
  readonly seed: string;
  /** The version of the factories' streams. In 1, all at a table draw alike; from 2 on, each position has its own. */
  readonly streams: 1 | 2;
  /** The size of every table. */
  readonly seats: number;
  readonly duplicate: boolean;
  readonly dealsPerMatch: number;
  readonly estimator: "adjusted" | "plain";
  readonly onFault: "stop" | "fold";
  /** In a freezeout, `stack` is what each seat begins the tournament with, and is never "deep". */
  readonly rules: Rules;
  /** Card numbers that every deal starts from, by seat and in the order dealt; `null` is drawn as usual. Mostly empty. */
  readonly start: readonly (readonly (number | null)[])[];
}

/**
 * A match is `dealsPerMatch` deals of one hand each, at stakes that never change. So its hands are known ahead, winnings
 * have a rate in bb100, and their luck can be estimated.
 */
export interface DealTerms extends SharedTerms {
  readonly format: "table" | "round-robin" | "gauntlet";
}

/** A match is one tournament: the stakes rise, and it lasts until one player has all the chips. */
export interface FreezeoutTerms extends SharedTerms {
  readonly format: "freezeout";
  readonly levels: readonly Level[];
  /** The share of the prizes for each place, first place first. They add up to 1. */
  readonly payouts: readonly number[];
}

/** Everything but the bots and the tables that decides how matches are played and scored. Plain JSON. */
export type Terms = DealTerms | FreezeoutTerms;

/** How entries are put at tables, and what kind of match they play there. */
export type Format = Terms["format"];

export function isFreezeout(terms: Terms): terms is FreezeoutTerms {
  return terms.format === "freezeout";
}

/** How many times each deal is played. */
export function rotationsOf(terms: Terms): number {
  return terms.duplicate ? terms.seats : 1;
}
