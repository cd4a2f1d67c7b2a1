// A bot's strength from its decisions. It plays an ordinary recorded run against a known opponent, and the record is
// then graded with no more questions to the bot.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../experiment/config.js";
import { writing } from "../../files/write.js";
import { withWorkers } from "../../play/with-workers.js";
import type { PlayOptions, RunStart } from "../../pool/play-options.js";
import type { Grade } from "../../standings/grade.js";

/** Which bot `grade` plays, against whom, and for how long. */
export interface GradeOptions extends PlayOptions {
  /** The name of the entry to grade. Default: the only one that is not built in. */
  readonly bot?: string | undefined;
  /** The known opponent: an entry's name, or a bot's path. Default: `builtin:cfr`, or `builtin:blueprint` above two seats. */
  readonly against?: string | undefined;
  /** The size of the table, where the opponent has every other seat. Default: 2. */
  readonly seats?: number | string | undefined;
  /** Default: 1,000; with `precision`, it is the ceiling, and 20,000 by default. */
  readonly hands?: number | string | undefined;
  /** Stops once the interval is within this many bb100 either way. */
  readonly precision?: number | string | undefined;
  /** How much is imagined for each decision: 1,000 by default. */
  readonly effort?: number | string | undefined;
  /** The results folder, or `true` for `results/BOT-graded-XXXXXXXX`. Without it, the library keeps nothing. */
  readonly out?: string | boolean | undefined;
  /** Overwrites whatever the folder holds. */
  readonly force?: boolean | undefined;
  /** Goes on with the folder's run, without asking the bot again. With more hands, it extends a finished one. */
  readonly resume?: boolean | undefined;
  /** Called once the bots have loaded, before the first hand. */
  readonly onStart?: ((start: RunStart) => void) | undefined;
}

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
