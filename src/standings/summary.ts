// The shape of summary.json. It holds nothing of the machine or the time, so one experiment always gives the same bytes.
import type { Gauntlet, HeadsUp } from "../stats/head-to-head.js";
import type { Estimate } from "../stats/interval.js";
import type { Style } from "../stats/style.js";

/** It rises when the same totals come to give other intervals, ties or ranks. */
export const STATISTICS_VERSION = 2;

/** Big bets won per 100 hands. All is `null` where there are no hands or no fixed stakes; the interval, with one round. */
export interface Winnings {
  readonly bb100: number | null;
  readonly stderr: number | null;
  readonly ci95: readonly [number, number] | null;
}

/** One entry, over the whole run or at one table. `bb100` and its interval are by the run's estimator. */
export interface Row extends Winnings {
  readonly name: string;
  readonly status: "ok" | "disqualified";
  /** Why it was disqualified. */
  readonly reason?: string;
  readonly hands: number;
  /** The chips that it really won. */
  readonly chips: number;
  /** From the chips alone. */
  readonly raw: Winnings;
  /** The share of hands that it ended with more chips than it began. */
  readonly winRate: number;
  /** Freezeouts only. */
  readonly tournaments?: TournamentRecord;
  /** The entries that it cannot be told from, at 5% over all pairs: all of them in a run that is too short. Empty where there are no ranks. */
  readonly tiedWith: readonly string[];
  readonly faults: number;
  /** Given over the whole run, and not by table. */
  readonly style?: Style;
}

/** How an entry did in freezeouts. Each rotation of a tournament counts as one played. The intervals are not symmetric. */
export interface TournamentRecord {
  readonly played: number;
  readonly wins: number;
  /** The share of those played that it won. */
  readonly winShare: Estimate;
  readonly meanPlace: Estimate;
  /** Its mean share of the prizes, by which entries are ranked. */
  readonly prizeShare: Estimate;
}

/** Where an entry comes in a ranking, and how surely. */
export interface Place {
  readonly name: string;
  /** From 1. Entries that are exactly level share a place. */
  readonly place: number;
  /**
   * In bb100, or in a freezeout as a share of the prizes: its mean; under `runoff`, its mean among those left when it
   * was dropped; under `nash`, what it wins from the equilibrium mix above an even share, which is at most 0.
   */
  readonly score: number;
  /** Under `nash`, its share of that mix. */
  readonly mix?: number;
  /** The share of resamples of the rounds that give it this place. It and `range` are `null` in a run that is too short. */
  readonly held: number | null;
  /** Its best and its worst place in the middle 95% of them. */
  readonly range: readonly [number, number] | null;
}

/** The order of a field in which every group of entries has met. */
export interface Ranking {
  readonly by: "mean" | "runoff" | "nash";
  /** Best first. */
  readonly places: readonly Place[];
  /** Under `mean`, the bot that the run-off would put first, if that is another. */
  readonly runoffWinner?: string;
}

/** The result at one table. */
export interface TableSummary {
  /** From 1. */
  readonly table: number;
  readonly hands: number;
  /** Best first. */
  readonly bots: readonly Row[];
}

/** The result of a run. */
export interface Summary {
  readonly format: "razz-summary/1";
  /** The version of the methods behind its intervals, ties and ranks. A summary without it has version 1. */
  readonly statisticsVersion?: number;
  readonly seed: string;
  readonly estimator: "adjusted" | "plain";
  /** False if the run was stopped, or is one shard of several. */
  readonly complete: boolean;
  /** False if the same experiment may come out differently. `warnings` then names the cause. */
  readonly reproducible: boolean;
  /** Over all the tables that count. */
  readonly hands: number;
  readonly rounds: number;
  /** It changes if the play of any hand does. */
  readonly digest: string;
  /** How many times as many hands plain chips would need for the same intervals. `null` unless the estimator is `adjusted`. */
  readonly handsSaved: number | null;
  /** The entries that do not repeat themselves, if any. Their tables had a new deal for every hand. */
  readonly freshCards?: readonly string[];
  /** Whatever a reader should know before trusting the figures. */
  readonly warnings: readonly string[];
  /** Best first by `rankBy`, or with `gauntlet` in the order of the config. The disqualified come last. */
  readonly bots: readonly Row[];
  /** Given for more than one table, unless they are a gauntlet or a sample. */
  readonly ranking?: Ranking;
  /** Given if tables were taken over from an earlier run: its digest, and the places there of today's entries. */
  readonly reused?: { readonly digest: string; readonly places: readonly Pick<Place, "name" | "place">[] };
  /** Given for a gauntlet of more than one table, in place of a ranking. */
  readonly gauntlet?: Gauntlet;
  /** Given for two seats and more than one table. */
  readonly headsUp?: HeadsUp;
  /** Those of a disqualified bot are left out. */
  readonly tables: readonly TableSummary[];
}

/** Each ranked entry's place, by name. */
export function placesOf({ ranking, gauntlet, bots }: Summary): Map<string, number> {
  const rows = bots.map((row, index) => ({ ...row, place: index + 1 })).filter(({ hands }) => hands > 0 && !gauntlet);
  return new Map((ranking?.places ?? rows).map(({ name, place }) => [name, place]));
}

/** @internal What a ranked row is ranked by: bb100, or its share of the prizes. */
export function scoreOf(row: Row): Estimate {
  return row.tournaments?.prizeShare ?? { mean: row.bb100!, stderr: row.stderr, ci95: row.ci95 };
}
