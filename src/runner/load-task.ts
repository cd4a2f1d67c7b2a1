/** Does nothing: a thread loads the bots of a task's tables before it begins the task. */
export default async function load(): Promise<null> {
  return null;
}
