// What a run that reuses another does between loading its bots and playing.
import { scheduleOf } from "../match/kind.js";
import type { Dispatcher } from "./dispatcher.js";
import type { Reuse } from "../store/reuse.js";
import { dropKept, keptRounds, otherTables, type RunState } from "../standings/run-state.js";
import { changedEntries } from "./repeat-check.js";
import type { ReusedTables } from "./run-options.js";

/**
 * Hashes cannot see an npm package or the environment, so the bots are asked about some of their earlier matches, and
 * the tables of one that now plays differently are not kept. It returns what is kept, and what is to be played.
 */
export async function confirmKept(dispatcher: Dispatcher, state: RunState, reuse: Reuse): Promise<ReusedTables> {
  const { job } = dispatcher;
  const changed = await changedEntries(dispatcher, state.passed);
  dropKept(state, (table) => job.tables[table]!.some((entry) => changed.includes(entry)));
  state.passed = state.passed.filter(({ table, slot }) => !changed.includes(job.tables[table]![slot]!));
  const { folder, job: before } = reuse.earlier;
  return {
    folder,
    kept: state.kept!.tables.length,
    length: before.length,
    isExtended: keptRounds(job, state) < scheduleOf(job.terms, job.length).rounds,
    played: otherTables(job, state).length,
    changed: job.entries.flatMap(({ name }, entry) =>
      reuse.entries[entry]! < 0 || changed.includes(entry) ? name : [],
    ),
    reordered: reuse.reordered,
  };
}
