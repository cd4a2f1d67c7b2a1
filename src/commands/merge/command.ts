import { command, JSON_FLAG, withMeter } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import type { MergeOptions } from "./merge.js";

export default command({
  usage: "merge <runs...>",
  summary: "join shards into the run that one machine would have made",
  example: "razz merge shard-1 shard-2 shard-3 --out whole",
  action: mergeCommand,
})
  .requiredOption("--out <dir>", "the results folder to write")
  .option("--force", "overwrite whatever that folder holds")
  .option(...JSON_FLAG);

async function mergeCommand(folders: string[], flags: MergeOptions & { json?: boolean }): Promise<Exit> {
  const { printRunResult } = await import("../../output/results.js");
  const { mergeShards } = await import("./merge.js");
  const result = await withMeter(({ onProgress }) => mergeShards(folders, { ...flags, onProgress }));
  printRunResult(result, flags, "");
  return result.summary.complete ? Exit.Done : Exit.BotFault;
}
