import { join } from "node:path";
import { InputError } from "../../base/errors.js";
import { type PlayFlags, playingCommand, print, printJson, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { counted, printable } from "../../output/text.js";
import type { ReportOptions } from "./report.js";

export default playingCommand({
  usage: "report <run>",
  summary: "write a run's results as one HTML page, with charts, that works offline",
  example: "razz report results/first-look-1a2b3c4d --out report.html",
  action: reportCommand,
})
  .option(
    "--for <name|all>",
    "write the page that is safe to send to an entry's author (default: in entrants/ in the run's folder)",
  )
  .option("--reveal", "show the seed, the biggest hands and the errors of a contest that is over")
  .option("--out <file>", "the file to write, or - for standard output (default: report.html in the run's folder)")
  .option("--force", "overwrite that file, even if it is not a report");

async function reportCommand(run: string, flags: PlayFlags & ReportOptions): Promise<Exit> {
  const { runFolderAt } = await import("../../store/stored-run.js");
  const { pageName, report, reportForAll } = await import("./report.js");
  const folder = runFolderAt(run) ?? run;
  if (flags.for === "all") {
    if (flags.out === "-") throw new InputError("--for all writes a page for each entry, so --out must be a folder");
    const out = flags.out ?? join(folder, "entrants");
    const pages = await withProgress(flags, (options) => reportForAll(run, { ...options, out }));
    if (flags.json) printJson({ out, pages });
    else print(printable(`The pages of ${counted(Object.keys(pages).length, "bot")} are in ${out}`));
    return Exit.Done;
  }
  const usual = flags.for === undefined ? join(folder, "report.html") : join(folder, "entrants", pageName(flags.for));
  const out = flags.out === "-" ? undefined : (flags.out ?? usual);
  if (flags.json && out === undefined)
    throw new InputError(
      "--json prints where the page was written, so it cannot go with --out -. Leave out one of them",
    );
  const page = await withProgress(flags, (options) => report(run, { ...options, out }));
  if (out === undefined) process.stdout.write(page);
  else if (flags.json) printJson({ out });
  else print(printable(`The report is in ${out}`));
  return Exit.Done;
}
