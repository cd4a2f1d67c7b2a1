import { keyOf } from "../game/keys.js";
import type { Terms } from "../match/terms.js";
import type { Experiment } from "./experiment.js";
import { allGroups, countGroups, sampleGroups } from "./groups.js";

export const MAX_TABLES = 10_000;
export const MAX_ENTRIES = 256;

/** How many tables a format makes of this many entries, when no sample is taken. */
export function countTables(format: Terms["format"], entries: number, seats: number): number {
  return format === "gauntlet" ? Math.max(1, countGroups(entries - 1, seats - 1)) : countGroups(entries, seats);
}

/**
 * The experiment's tables, each as indexes into its entries. An entry comes twice at one table only in a gauntlet with
 * too few opponents to fill it.
 */
export function tablesOf(experiment: Experiment): number[][] {
  const { format, seats, seed } = experiment.terms;
  const { sample, entries } = experiment;
  const groups = (items: number, size: number): number[][] =>
    sample === null ? allGroups(items, size) : sampleGroups(items, size, sample, keyOf(seed, "tables"));

  if (format !== "gauntlet") return groups(entries.length, seats);
  const others = entries.length - 1;
  const opponents =
    others < seats - 1 ? [Array.from({ length: seats - 1 }, (_, seat) => seat % others)] : groups(others, seats - 1);
  return opponents.map((group) => [0, ...group.map((other) => other + 1)]);
}
