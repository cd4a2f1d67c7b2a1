import {
  noteWarnings,
  type PlayFlags,
  playingCommand,
  printResult,
  QUEUE_FLAG,
  withProgress,
} from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import type { SweepOptions } from "./sweep.js";

export default playingCommand({
  usage: "sweep <config>",
  summary: "find a bot's best parameters, and confirm them on fresh deals",
  example: "razz sweep experiment.yaml --bot mine --param enterWith=7,8,9 --param steal=0..1:0.25",
  action: sweepCommand,
})
  .option("--bot <name>", "the entry to tune (default: the only one that is not built in)")
  .requiredOption(
    "--param <key=values>",
    "a list (7,8,9) or a range (7..9, 0..1:0.25); repeat it for a grid of up to 1,000 settings",
    (param, before?: string[]) => [...(before ?? []), param],
  )
  .option("--hands <n>", "the most that one setting plays at each table (default: the config's)")
  .option("--confirm-hands <n>", "what the winner and the present setting then play (default: as --hands)")
  .option(...QUEUE_FLAG);

type Flags = PlayFlags & Omit<SweepOptions, "params"> & { readonly param: readonly string[] };

async function sweepCommand(config: string, flags: Flags): Promise<Exit> {
  const { parseGrid } = await import("./grid.js");
  const { formatSweep } = await import("./output.js");
  const { sweep } = await import("./sweep.js");
  const params = parseGrid(flags.param);
  const result = await withProgress(flags, (options) => sweep(config, { ...options, params }));
  printResult(flags, result, formatSweep);
  noteWarnings(result.warnings);
  return Exit.Done;
}
