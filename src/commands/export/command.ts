import { extname } from "node:path";
import { InputError, refuseOptions } from "../../base/errors.js";
import { note, type PlayFlags, playingCommand, printJson, withMeter, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { counted } from "../../output/text.js";
import type { ExportOptions } from "./export.js";
import type { LeaderboardFormat } from "./tables.js";

export default playingCommand({
  usage: "export <config|run>",
  summary: "write hands, scores, or a run's tables, for other tools",
  example: "razz export results/first-look-1a2b3c4d --format parquet --out hands.parquet",
  action: exportCommand,
})
  .option("--format <format>", "phh, jsonl, csv or parquet (default: by the ending of --out)")
  .option("--hands <n>", "hands at each table")
  .option("--tournaments <n>", "tournaments at each table, in a freezeout")
  .option("--range <a-b>", "only these hands, such as 101-200; in a freezeout, these tournaments")
  .option("--table <t>", "only this table")
  .option("--bot <name>", "only this bot's hands; the next five flags are then about it")
  .option("--street <n>", "only hands that reached this street, 3 to 7")
  .option("--showdown", "only hands that reached a showdown")
  .option("--no-showdown", "only hands that did not")
  .option("--won <chips>", "only hands that won at least this much")
  .option("--lost <chips>", "only hands that lost at least this much")
  .option("--rows <kind>", "what a row of csv or parquet is: seats (default), decisions or rounds")
  .option("--matrix", "write who beats whom in place of hands, as csv, markdown or latex")
  .option("--leaderboard", "write the leaderboard in place of hands, as csv, markdown or latex")
  .option("--out <file>", "the file to write (default: standard output)")
  .option("--force", "overwrite that file");

interface ExportFlags extends PlayFlags, Omit<ExportOptions, keyof PlayFlags | "format" | "out"> {
  readonly format?: string;
  readonly out?: string | undefined;
  readonly matrix?: boolean;
  readonly leaderboard?: boolean;
}

const FORMATS = ["phh", "jsonl", "csv", "parquet", "markdown", "latex"];
const OTHER_NAMES = new Map([
  ["phhs", "phh"],
  ["ndjson", "jsonl"],
  ["md", "markdown"],
  ["tex", "latex"],
]);

function formatOf({ format, out = "" }: ExportFlags): string {
  const word = (format ?? extname(out).slice(1)).toLowerCase();
  const name = OTHER_NAMES.get(word) ?? word;
  if (FORMATS.includes(name)) return name;
  const problem = format === undefined ? "--format is needed" : `there is no format ${JSON.stringify(format)}`;
  throw new InputError(
    `${problem}. Give phh, jsonl, csv or parquet for hands; markdown, latex or csv with --leaderboard or --matrix`,
  );
}

async function writeTable(run: string, format: LeaderboardFormat, { out, ...flags }: ExportFlags): Promise<Exit> {
  const { FILTER_KEYS } = await import("./selection.js");
  const what = flags.matrix ? "matrix" : "leaderboard";
  if (flags.matrix && flags.leaderboard)
    throw new InputError("--matrix and --leaderboard are two files. Give one of them");
  const ofHands = ["hands", "tournaments", "range", "table", "seed", "rows", ...FILTER_KEYS] as const;
  refuseOptions(flags, ofHands, `does not apply to the ${what}, which is that of the whole run`);
  const { writeFileWhole } = await import("../../files/write.js");
  const { exportLeaderboard, exportMatrix } = await import("./tables.js");
  const make = flags.matrix ? exportMatrix : exportLeaderboard;
  const text = await withMeter(({ onProgress }) => make(run, { format, onProgress }));
  if (out === undefined) process.stdout.write(text);
  else await writeFileWhole(out, flags.force === true, (write) => write(text));
  if (flags.json) printJson({ out });
  return Exit.Done;
}

async function exportCommand(source: string, flags: ExportFlags): Promise<Exit> {
  const format = formatOf(flags);
  const out = flags.out === "-" ? undefined : flags.out;
  if (flags.json && out === undefined)
    throw new InputError("--json needs --out: it prints what was written. For hands as JSON, use --format jsonl");
  if (flags.leaderboard || flags.matrix || format === "markdown" || format === "latex")
    return writeTable(source, format as LeaderboardFormat, { ...flags, out });
  if (format === "parquet" && out === undefined && process.stdout.isTTY)
    throw new InputError("Parquet is not for a terminal. Add --out hands.parquet");

  const { exportHands } = await import("./export.js");
  // Standard output may end on the terminal too, even through a pipe, so a short export draws no bar among its hands.
  const isShown = (): boolean => out !== undefined || (!process.stdout.isTTY && process.uptime() > 2);
  const asked = { ...flags, format: format as ExportOptions["format"], out };
  const result = await withProgress(asked, (options) =>
    exportHands(source, { ...options, onProgress: (progress) => isShown() && options.onProgress!(progress) }),
  );
  const rows = flags.rows && flags.rows !== "seats" ? `the ${flags.rows} of ` : "";
  if (flags.json) printJson({ ...result, out });
  else if (out !== undefined && result.complete) note(`Wrote ${rows}${counted(result.hands, "hand")} to ${out}`);
  return result.differences.length > 0 ? Exit.CheckFailed : Exit.Done;
}
