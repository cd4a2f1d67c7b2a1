import type { TaskContext } from "./context.js";
import type { Task } from "../../pool/task.js";

/** Plays rounds, and keeps no score. With no rounds, all that it comes to is that the bots are loaded. */
export default async function playUnscored(context: TaskContext, task: Task): Promise<null> {
  const nothing = (): void => {};
  await context.playRounds(task, () => ({ onHand: nothing }), nothing, nothing);
  return null;
}
