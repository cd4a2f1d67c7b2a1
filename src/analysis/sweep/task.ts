import type { Task } from "../../runner/task.js";
import type { Workbench } from "../../runner/workbench.js";
import { VersionScore } from "../versions/score.js";

/**
 * Plays the versions whose tables the task lists. The input is the place's `slots`. The result has, by round and then
 * by version, the score over its tables in parts of a chip.
 */
export default async function playVersions(bench: Workbench, task: Task<readonly number[]>): Promise<Float64Array> {
  const { input: slots } = task;
  const scores = new Float64Array(((task.to - task.from) * task.tables.length) / slots.length);
  await bench.playRounds(
    task,
    () => new VersionScore(bench.job.terms),
    (version, { table }) => version.begin(slots[table % slots.length]!),
    (version, _, index) => (scores[Math.floor(index / slots.length)]! += version.score),
  );
  return scores;
}
