import { type MergeOptions, mergeShards } from "../runner/merge.js";
import { Exit } from "./exit.js";
import { printRunResult } from "./run-result.js";

export default async function mergeCommand(folders: string[], flags: MergeOptions & { json?: boolean }): Promise<Exit> {
  const result = await mergeShards(folders, flags);
  printRunResult(result, flags.json === true, "");
  return result.summary.complete ? Exit.Done : Exit.BotFault;
}
