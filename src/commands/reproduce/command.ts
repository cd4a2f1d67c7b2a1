import { type PlayFlags, playingCommand, print, printJson, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { counted, printable } from "../../output/text.js";

export default playingCommand({
  usage: "reproduce <run>",
  summary: "play a stored run again, and check its hashes and digest",
  example: "razz reproduce results/first-look-1a2b3c4d",
  action: reproduceCommand,
});

async function reproduceCommand(folder: string, flags: PlayFlags): Promise<Exit> {
  const { reproduce } = await import("./reproduce.js");
  const result = await withProgress(flags, (options) => reproduce(folder, options));
  if (flags.json) printJson(result);
  else if (result.same)
    print(`Reproduced: the hashes hold, and ${counted(result.hands, "hand")} give the same digest, ${result.digest}.`);
  else print(["Not reproduced. What differs:", ...result.differences.map((line) => `  ${printable(line)}`)].join("\n"));
  if (!flags.json && result.fromRecord > 0)
    print(
      `The figures of ${counted(result.fromRecord, "hand")} were worked out from the record, and no bot was asked.`,
    );
  if (!flags.json && result.reworked.length > 0)
    print(`This release works these out differently from the same totals: ${result.reworked.join(", ")}.`);
  return result.same ? Exit.Done : Exit.CheckFailed;
}
