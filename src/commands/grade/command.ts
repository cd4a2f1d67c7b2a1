import { note, noteWarnings, type PlayFlags, playingCommand, printResult, withProgress } from "../../output/command.js";
import { Exit, isInterruption, stoppedExit } from "../../output/exit.js";
import { shellWord } from "../../output/text.js";
import type { GradeOptions } from "./grade.js";

export default playingCommand({
  usage: "grade <config>",
  summary: "score a bot from few hands, and say what its decisions cost",
  example: "razz grade experiment.yaml --bot mine --hands 300",
  action: gradeCommand,
})
  .option("--bot <name>", "the entry to grade (default: the only one that is not built in)")
  .option(
    "--against <bot>",
    "the known opponent: an entry's name, or a path (default: builtin:cfr, or builtin:blueprint above two seats)",
  )
  .option("--seats <n>", "the size of the table, with the opponent in every other seat (default: 2)")
  .option("--hands <n>", "hands to play (default: 1,000; with --precision, at most 20,000)")
  .option("--precision <bb100>", "stop once the interval is within this either way")
  .option("--effort <n>", "how much to imagine for each decision (default: 1,000)")
  .option("--out <dir>", "the results folder (default: results/BOT-graded-XXXXXXXX)")
  .option("--force", "overwrite whatever that folder holds")
  .option("--resume", "go on where it stopped; with more hands, extend a finished grade");

async function gradeCommand(config: string, flags: PlayFlags & GradeOptions): Promise<Exit> {
  const [{ grade }, { formatGrade }] = await Promise.all([import("./grade.js"), import("./output.js")]);
  let folder = "";
  try {
    const result = await withProgress(flags, (options) =>
      grade(config, {
        ...options,
        out: flags.out ?? true,
        onStart(start) {
          folder = start.folder!;
          note(`Playing ${start.name} with seed ${start.seed}, into ${folder}`);
        },
      }),
    );
    const costliest = result.costliest.map((decision) => ({
      ...decision,
      replay: `razz replay ${shellWord(folder)} --hand ${decision.hand}`,
    }));
    printResult(flags, { ...result, costliest, folder }, () => formatGrade({ ...result, costliest }, folder));
    noteWarnings(result.warnings);
    return Exit.Done;
  } catch (error) {
    if (!isInterruption(error) || folder === "") throw error;
    note(
      `Stopped, with the work so far kept. To go on, give the same command with --out ${shellWord(folder)} --resume`,
    );
    return stoppedExit();
  }
}
