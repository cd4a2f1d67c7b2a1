import { VersionScore } from "../../play/version-score.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { Task } from "../../pool/task.js";

/**
 * Plays the versions whose tables the task lists. The input is the seating's `slots`. The result has, by round and then
 * by version, the score over its tables in parts of a chip.
 */
export default async function playVersions(context: TaskContext, task: Task<readonly number[]>): Promise<Float64Array> {
  const { input: slots } = task;
  const scores = new Float64Array(((task.to - task.from) * task.tables.length) / slots.length);
  await context.playRounds(
    task,
    () => new VersionScore(context.job.terms),
    (version, { table }) => version.begin(slots[table % slots.length]!),
    (version, _, index) => (scores[Math.floor(index / slots.length)]! += version.score),
  );
  return scores;
}
