// The ways to pair entries: which of them meet, and at tables of what size.
import { keyOf } from "../game/keys.js";
import type { Format } from "../match/terms.js";
import type { Experiment } from "./experiment.js";
import { allGroups, countGroups, sampleGroups } from "./groups.js";

export const MAX_TABLES = 10_000;
export const MAX_ENTRIES = 256;

export interface Pairing {
  /** Whether it has one table, which seats everyone. */
  readonly isOneTable: boolean;
  /** Whether it sets the first entry against the others, so that they cannot be ranked, and may fill several seats. */
  readonly isOneAgainstAll: boolean;
  /** The size of a table, if the config gives none. */
  usualSeats(entries: number): number;
  /** How many tables it makes, when no sample is taken. */
  count(entries: number, seats: number): number;
  /** The fewest tables that seat everyone. */
  fewest(entries: number, seats: number): number;
  /** Each table, as indexes into the entries. `groups` gives all the groups of a size, or the config's sample of them. */
  tables(entries: number, seats: number, groups: (items: number, size: number) => number[][]): number[][];
}

const ROUND_ROBIN: Pairing = {
  isOneTable: false,
  isOneAgainstAll: false,
  usualSeats: () => 2,
  count: countGroups,
  fewest: (entries, seats) => Math.ceil(entries / seats),
  tables: (entries, seats, groups) => groups(entries, seats),
};

export const PAIRINGS: Readonly<Record<Format, Pairing>> = {
  table: { ...ROUND_ROBIN, isOneTable: true, usualSeats: (entries) => entries },
  "round-robin": ROUND_ROBIN,
  gauntlet: {
    ...ROUND_ROBIN,
    isOneAgainstAll: true,
    count: (entries, seats) => Math.max(1, countGroups(entries - 1, seats - 1)),
    fewest: (entries, seats) => Math.ceil((entries - 1) / (seats - 1)),
    tables(entries, seats, groups) {
      const others = entries - 1;
      // Too few opponents to fill a table sit at it more than once.
      const opponents =
        entries < seats ? [Array.from({ length: seats - 1 }, (_, seat) => seat % others)] : groups(others, seats - 1);
      return opponents.map((group) => [0, ...group.map((other) => other + 1)]);
    },
  },
  freezeout: { ...ROUND_ROBIN, usualSeats: (entries) => Math.min(8, entries) },
};

/** The experiment's tables, each as indexes into its entries. */
export function tablesOf({ terms: { format, seats, seed }, sample, entries }: Experiment): number[][] {
  return PAIRINGS[format].tables(entries.length, seats, (items, size) =>
    sample === null ? allGroups(items, size) : sampleGroups(items, size, sample, keyOf(seed, "tables")),
  );
}
