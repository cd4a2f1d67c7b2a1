import { type PlayFlags, playingCommand, printResult, withProgress } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import type { DoctorOptions } from "./doctor.js";

export default playingCommand({
  usage: "doctor <config|bot|folder>",
  summary: "try a bot at every table size, on short stacks and in the rare spots",
  example: "razz doctor bot.ts",
  action: doctorCommand,
})
  .option("--bot <name>", "the one entry to check (default: all that are not built in)")
  .option("--seats <n>", "the size of every table (default: the config's, or else each size)")
  .option("--hands <n>", "hands at each table (default: 400)");

async function doctorCommand(target: string, flags: PlayFlags & DoctorOptions): Promise<Exit> {
  const { doctor } = await import("./doctor.js");
  const { formatDiagnosis } = await import("./findings.js");
  const diagnosis = await withProgress(flags, (options) => doctor(target, options));
  printResult(flags, diagnosis, formatDiagnosis);
  return { healthy: Exit.Done, failed: Exit.CheckFailed, faulted: Exit.BotFault }[diagnosis.status];
}
