import { listOf } from "../../base/spelling.js";
import { note, type PlayFlags, playingCommand, printResult, QUEUE_FLAG, withProgress } from "../../output/command.js";
import { Exit, isInterruption, stoppedExit } from "../../output/exit.js";
import { counted, formatCount, formatSeconds, paragraph, printable, shellWord } from "../../output/text.js";
import type { ReusedTables, RunOptions, RunStart } from "../../pool/play-options.js";

export default playingCommand({
  usage: "run <config>",
  summary: "play an experiment",
  example: "razz run experiment.yaml --hands 1M --seed 42",
  action: runCommand,
})
  .option("--hands <n>", "hands at each table, such as 250k or 1M")
  .option("--tournaments <n>", "tournaments at each table, in a freezeout")
  .option("--out <dir>", "the results folder (default: results/NAME-XXXXXXXX)")
  .option("--force", "overwrite whatever that folder holds")
  .option("--details", "also print how each bot plays, and on which streets it wins")
  .option("--dry-run", "say how many tables and hands that is, and about how long it will take")
  .option("--resume", "go on from the last checkpoint; with more hands, extend a finished run")
  .option("--reuse <run>", "take over an earlier run's tables whose bots and terms are unchanged")
  .option("--precision <bb100>", "stop once every interval is within this either way; hands is the ceiling")
  .option("--shard <i/n>", "play one share of the run, such as 2/8, for merge to join")
  .option(...QUEUE_FLAG);

type Flags = PlayFlags & Omit<RunOptions, keyof PlayFlags> & { readonly dryRun?: boolean; readonly details?: boolean };

async function runCommand(config: string, flags: Flags): Promise<Exit> {
  if (flags.dryRun) return printPlan(config, flags);
  const { runExperiment } = await import("./run.js");
  const onStart = ({ name, seed, reused }: RunStart): void =>
    note([`Playing ${name} with seed ${seed}`, ...describeReuse(reused)].join("\n"));
  const out = flags.out ?? true;
  const result = await withProgress(flags, (options) => runExperiment(config, { ...options, out, onStart }));
  const { job, stop, shard, folder } = result;
  const { printRunResult } = await import("../../output/results.js");
  const source = `${shellWord(config)} --seed ${shellWord(job.terms.seed)}`;
  printRunResult(result, flags, source);

  const join = "When all are done, join them with: razz merge FOLDER… --out DIR";
  if (shard && !stop) note(`This is shard ${shard.index} of ${shard.count}. ${join}`);
  if (!isInterruption(stop)) return stop ? Exit.BotFault : Exit.Done;
  const words = flags.seed === undefined ? shellWord(config) : source;
  const rest = `${shard ? ` --shard ${shard.index}/${shard.count}` : ""} --resume${flags.queue ? " --queue URL" : ""}`;
  if (folder === null) note("Stopped. The finished result in the folder is as it was.");
  else note(`Stopped, with the work so far kept. Go on with: razz run ${words} --out ${shellWord(folder)}${rest}`);
  return stoppedExit();
}

function describeReuse(reused: ReusedTables | null | undefined, isDryRun = false): string[] {
  if (!reused) return [];
  const { folder, kept, length, isExtended, played, changed, reasons, reordered } = reused;
  const names = changed.length > 8 ? [...changed.slice(0, 6), `${changed.length - 6} more`] : changed;
  const further = isExtended && kept > 0 ? `, to play on from ${formatCount(length)} each,` : "";
  const sentences = [
    `Keeping ${counted(kept, "table")} of ${folder}${further} and playing ${formatCount(played)} anew.`,
    changed.length > 0 && `New or changed: ${listOf(names, "and")}.`,
    reordered > 0 &&
      `That includes ${counted(reordered, "table")} whose bots are unchanged but listed in another order, which changes their seats.`,
  ];
  const lines = reasons
    .filter(({ name }) => isDryRun || !changed.includes(name))
    .map(({ name, why }) => `${name} is played${changed.includes(name) ? "" : " again"}: ${why}.`);
  return [sentences.filter(Boolean).join(" "), ...lines].map(paragraph);
}

async function printPlan(config: string, flags: Flags): Promise<Exit> {
  const { dryRun } = await import("./dry-run.js");
  const plan = await withProgress(flags, (options) => dryRun(config, options));
  const { name, entries, tables, hands, rounds, reused, seconds, workers } = plan;
  const play = `${counted(hands, reused ? "new hand" : "hand")} in ${counted(rounds, "round")}`;
  const size = printable(`${name}: ${entries} bots, ${counted(tables, "table")}, ${play}.`);
  const time = `That would take about ${formatSeconds(seconds)} on ${counted(workers, "worker")}. Nothing was written.`;
  printResult(flags, plan, () => [size, ...describeReuse(reused, true), time].join("\n"));
  return Exit.Done;
}
