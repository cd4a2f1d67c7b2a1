import { printableLines } from "../output/text.js";
import { worker } from "../runner/queue/worker.js";
import { type Exit, stoppedExit, stopSignal } from "./exit.js";
import { note } from "./print.js";

export default async function workerCommand(flags: { queue: string; workers?: string }): Promise<Exit> {
  const onPrint = (text: string): void => void process.stderr.write(printableLines(text));
  await worker({ ...flags, signal: stopSignal(), onStatus: note, onWarning: note, onPrint });
  return stoppedExit();
}
