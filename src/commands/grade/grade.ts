// A bot's strength from its decisions. It plays an ordinary recorded run against a known opponent, and the record is
// then graded with no more questions to the bot.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../experiment/config.js";
import { writing } from "../../files/write.js";
import { withWorkers } from "../../play/with-workers.js";
import type { Grade } from "../../standings/grade.js";
import type { GradeOptions } from "./table.js";

export type { GradeOptions };

/**
 * Plays one entry of a config against a known opponent, asking it once for each decision, and scores it by what those
 * decisions were worth. It rejects with `InputError` or `BotFaultError`, or if `signal` aborts, with an `AbortError`:
 * the folder can then be resumed.
 */
export async function grade(config: string | Config, options: GradeOptions): Promise<Grade> {
  const isKept = (options.out ?? false) !== false || options.resume === true;
  const scratch = isKept ? null : writing(tmpdir(), () => mkdtempSync(join(tmpdir(), "razz-grade-")));
  try {
    return await withWorkers(options, async (open) => {
      const { playAndGrade } = await import("./play.js");
      return playAndGrade(open, config, scratch === null ? options : { ...options, out: scratch }, isKept);
    });
  } finally {
    if (scratch !== null) rmSync(scratch, { recursive: true, force: true });
  }
}
