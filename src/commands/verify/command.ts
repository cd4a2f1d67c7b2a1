import { command, JSON_FLAG, note, print, printJson, withMeter } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { counted, formatCount, printable, wrap } from "../../output/text.js";
import type { Finding, Verification } from "./verify.js";

export default command({
  usage: "verify <files...>",
  summary: "replay PHH hands through the engine: files, folders, or - for standard input",
  example: "razz verify hands.phhs histories/",
  action: verifyCommand,
}).option(...JSON_FLAG);

async function verifyCommand(paths: string[], flags: { json?: boolean }): Promise<Exit> {
  const { verify } = await import("./verify.js");
  const result = await withMeter((options) => verify(paths, options));
  for (const line of formatFindings(result, ["broken"])) note(line);
  if (flags.json) printJson(result);
  else if (result.files + result.agree + result.differ + result.unjudged > 0)
    print([...formatFindings(result, ["differ", "unjudged"]), formatVerification(result)].join("\n"));
  if (result.differ > 0) return Exit.CheckFailed;
  if (result.broken > 0) return Exit.BadInput;
  if (result.agree > 0) return Exit.Done;
  note("No hand could be judged, so nothing was checked.");
  return Exit.BadInput;
}

const LABELS = { differ: "differs", unjudged: "cannot be judged", broken: "is broken" } as const;

/** `FILE:LINE: hand 7 differs: …`, which editors can follow, for each finding of these kinds; and how many were not kept. */
function formatFindings(result: Verification, kinds: readonly Finding["kind"][]): string[] {
  const lines = result.findings.flatMap(({ kind, file, line, hand, message }) => {
    const what = line === null ? "" : `:${line}: ${hand === null ? "the hand" : `hand ${hand}`} ${LABELS[kind]}`;
    return kinds.includes(kind) ? printable(`${file === "-" ? "standard input" : file}${what}: ${message}`) : [];
  });
  const more = kinds.reduce((sum, kind) => sum + result[kind], -lines.length);
  return more > 0 ? [...lines, `… and ${formatCount(more)} more`] : lines;
}

/** The counts, as a sentence. */
function formatVerification(result: Verification): string {
  const { agree, differ, unjudged, skipped, broken, withoutStacks, raked, files } = result;
  const parts = [
    `${counted(agree, "hand")} ${agree === 1 ? "agrees" : "agree"}`,
    `${formatCount(differ)} ${differ === 1 ? "differs" : "differ"}`,
  ];
  if (unjudged > 0) parts.push(`${formatCount(unjudged)} cannot be judged`);
  if (skipped > 0) parts.push(`${formatCount(skipped)} skipped (not Razz)`);
  if (broken > 0) parts.push(`${formatCount(broken)} broken or missing`);
  const unpaid = ` ${counted(withoutStacks, "hand")} had no finishing_stacks or winnings, so only the play was checked.`;
  const short = ` In ${counted(raked, "hand")} the winners got less than the pots, which is taken for rake.`;
  return wrap(
    `${counted(files, "file")} read: ${parts.join(", ")}.${raked > 0 ? short : ""}${withoutStacks > 0 ? unpaid : ""}`,
  );
}
