import { doctor } from "../analysis/doctor/doctor.js";
import { formatDiagnosis } from "../output/doctor.js";
import { Exit } from "./exit.js";
import { type PlayFlags, withProgress } from "./playing.js";
import { print, printJson } from "./print.js";

interface Flags extends PlayFlags {
  readonly bot?: string;
  readonly hands?: string;
}

export default async function doctorCommand(target: string, flags: Flags): Promise<Exit> {
  const { bot, hands } = flags;
  const diagnosis = await withProgress(flags, (options) => doctor(target, { ...options, bot, hands }));
  if (flags.json) printJson(diagnosis);
  else print(formatDiagnosis(diagnosis));
  return { healthy: Exit.Done, failed: Exit.CheckFailed, faulted: Exit.BotFault }[diagnosis.status];
}
