import { type PlayFlags, playingCommand, print, printJson, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";

export default playingCommand({
  usage: "doctor <config|bot|folder>",
  summary: "try a bot at every table size, on short stacks and in the rare spots",
  example: "razz doctor bot.ts",
  action: doctorCommand,
})
  .option("--bot <name>", "the one entry to check (default: all that are not built in)")
  .option("--seats <n>", "the size of every table (default: the config's, or else each size)")
  .option("--hands <n>", "hands at each table (default: 400)");

interface Flags extends PlayFlags {
  readonly bot?: string;
  readonly seats?: string;
  readonly hands?: string;
}

async function doctorCommand(target: string, flags: Flags): Promise<Exit> {
  const { doctor } = await import("./doctor.js");
  const { formatDiagnosis } = await import("./findings.js");
  const { bot, seats, hands } = flags;
  const diagnosis = await withProgress(flags, (options) => doctor(target, { ...options, bot, seats, hands }));
  if (flags.json) printJson(diagnosis);
  else print(formatDiagnosis(diagnosis));
  return { healthy: Exit.Done, failed: Exit.CheckFailed, faulted: Exit.BotFault }[diagnosis.status];
}
