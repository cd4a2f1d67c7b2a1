import { hostOf } from "../hosts/host.js";
import type { Job } from "../pool/job.js";

/** A run's seed, for a page that is made to be sent. A contest's is kept back, since its later runs deal the same cards. */
export function seedToPublish({ reused, rankBy, entries, terms }: Job): string | null {
  const isContest = reused !== undefined || rankBy !== "mean" || entries.some(({ bot }) => hostOf(bot).isUntrusted);
  return isContest ? null : terms.seed;
}
