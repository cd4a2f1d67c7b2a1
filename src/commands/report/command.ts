import { join } from "node:path";
import { InputError } from "../../base/errors.js";
import { type PlayFlags, playingCommand, print, printJson, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { printable } from "../../output/text.js";

export default playingCommand({
  usage: "report <run>",
  summary: "write a run's results as one HTML page, with charts, that works offline",
  example: "razz report results/first-look-1a2b3c4d --out report.html",
  action: reportCommand,
})
  .option("--out <file>", "the file to write, or - for standard output (default: report.html in the run's folder)")
  .option("--force", "overwrite that file, even if it is not a report");

async function reportCommand(run: string, flags: PlayFlags & { out?: string; force?: boolean }): Promise<Exit> {
  const { runFolderAt } = await import("../../store/stored-run.js");
  const { report } = await import("./report.js");
  const out = flags.out === "-" ? undefined : (flags.out ?? join(runFolderAt(run) ?? run, "report.html"));
  if (flags.json && out === undefined)
    throw new InputError(
      "--json prints where the page was written, so it cannot go with --out -. Leave out one of them",
    );
  const page = await withProgress(flags, (options) => report(run, { ...options, out, force: flags.force }));
  if (out === undefined) process.stdout.write(page);
  else if (flags.json) printJson({ out });
  else print(printable(`The report is in ${out}`));
  return Exit.Done;
}
