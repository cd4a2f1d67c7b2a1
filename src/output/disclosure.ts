// What may be shown to an entrant. A contest deals the same cards again each week, so its seed and its hands stay with the
// organiser. So does whatever an entry says in a fault, since it can put the cards that it was dealt there.
import { isBuiltIn, isSandboxed } from "../hosts/packed.js";
import type { Job } from "../pool/job.js";
import type { Summary } from "../standings/summary.js";

/** Whether a run may have entrants who are not to know its cards. */
export function isContest({ hasEntrants, reused, rankBy, entries }: Job): boolean {
  return reused !== undefined || rankBy !== "mean" || (hasEntrants ?? entries.some(({ bot }) => isSandboxed(bot)));
}

/** A run's results, for a page or a table that is made to be sent. */
export interface Published {
  /** `null` if it is kept back. No hand of the run may then be shown either. */
  readonly seed: string | null;
  readonly summary: Summary;
}

/** A summary without its seed, and without a word that an entry has written. */
export function withoutSecrets({ entries }: Job, summary: Summary): Published {
  const entrants = entries.filter(({ bot }) => !isBuiltIn(bot)).map(({ name }) => `Bot "${name}" `);
  const warnings = summary.warnings.map((warning) => {
    const start = entrants.find((words) => warning.startsWith(words));
    const isOurs = start === undefined || warning.startsWith(`${start}does not repeat itself`);
    return isOurs ? warning : `${start}has a warning, which the organiser can read in the run's summary.`;
  });
  // A reason begins with our own words, and goes on with the entry's after a colon.
  const bots = summary.bots.map((row) =>
    row.reason === undefined ? row : { ...row, reason: row.reason.split(":")[0]! },
  );
  return { seed: null, summary: { ...summary, seed: "", warnings: [...new Set(warnings)], bots } };
}

/** As much of a run's summary as may be published. */
export function published(job: Job, summary: Summary): Published {
  return isContest(job) ? withoutSecrets(job, summary) : { seed: job.terms.seed, summary };
}
