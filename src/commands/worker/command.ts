import { command, note, WORKERS_FLAG } from "../../output/command.js";
import { type Exit, stoppedExit, stopSignal } from "../../output/exit.js";
import { printableLines } from "../../output/text.js";

export default command({
  usage: "worker",
  summary: "play matches for the runs on a queue that are signed with RAZZ_QUEUE_SECRET",
  example: "razz worker --queue redis://:PASSWORD@HOST:6379",
  action: workerCommand,
})
  .requiredOption("--queue <url>", "the redis:// or rediss:// URL of the pool to join")
  .option(...WORKERS_FLAG);

async function workerCommand(flags: { queue: string; workers?: string }): Promise<Exit> {
  const { worker } = await import("./worker.js");
  const onPrint = (text: string): void => void process.stderr.write(printableLines(text));
  await worker({ ...flags, signal: stopSignal(), onStatus: note, onWarning: note, onPrint });
  return stoppedExit();
}
