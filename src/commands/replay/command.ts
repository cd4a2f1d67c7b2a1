import { note, type PlayFlags, playingCommand, print, printJson, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import type { ReplayOptions } from "./replay.js";

export default playingCommand({
  usage: "replay <config|run|phh>",
  summary: "show one hand, street by street",
  example: "razz replay results/first-look-1a2b3c4d --hand 1234 --as mine",
  action: replayCommand,
})
  .option("--hand <n>", "the hand's number at its table, in its tournament, or in the PHH file")
  .option("--table <t>", "the table (default: 1)")
  .option("--tournament <n>", "the tournament, in a freezeout (default: 1)")
  .option("--rotation <n>", "the rotation of that tournament (default: 1)")
  .option("--as <name>", "show only what this bot saw")
  .option("--bot <name>", "show a hand of this entry's comparison, which may lie past the config's hands")
  .option("--baseline <path|git:ref>", "seat this version in the place of --bot")
  .option("--inspect [port]", "wait for a debugger, and stop it at the bot's decisions (default port: 9229)");

async function replayCommand(source: string, flags: PlayFlags & ReplayOptions): Promise<Exit> {
  const { formatReplay, replay } = await import("./replay.js");
  const result = await withProgress(flags, (options) => replay(source, options));
  if (flags.json) printJson(result);
  else if (result.story !== null || result.differences.length === 0) print(formatReplay(result));
  if (result.differences.length === 0) return result.fault ? Exit.BotFault : Exit.Done;
  const warning =
    result.story !== null
      ? "Warning: the record differs from the rules"
      : "This hand cannot be shown, because play no longer comes out as it did in the run";
  note([`${warning}:`, ...result.differences.map((line) => `  ${line}`)].join("\n"));
  return Exit.CheckFailed;
}
