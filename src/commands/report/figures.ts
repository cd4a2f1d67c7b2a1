// The figures of a report that the summary does not hold.
import { kindOf, measuresOf } from "../../match/kind.js";
import { tablesInPlay } from "../../standings/bot-log.js";
import type { Job } from "../../pool/job.js";
import { subjectAt } from "../../standings/meetings.js";
import { partsOf, type RunState, scaleOf } from "../../standings/run-state.js";
import { prizeRangeOf } from "../../standings/standings.js";
import { type Row, scoreOf } from "../../standings/summary.js";
import { bounded } from "../../stats/bounded.js";
import type { Opponent } from "../../stats/gauntlet.js";
import type { Estimate } from "../../stats/interval.js";
import type { Subject } from "../../stats/scores.js";
import { blocksOf } from "../../stats/timeline.js";

/** The most bots in a chart that sets them all against each other. */
export const MOST_TOGETHER = 40;

/** A value, and the edges of its 95% band. */
export interface Banded {
  readonly value: number;
  readonly low: number;
  readonly high: number;
}

/** Where a bot stood after so many hands, or tournaments, at each table. */
export interface Moment {
  readonly plays: number;
  /** Its score so far. */
  readonly rate: Banded;
  /** The big bets that it had won; in a freezeout, prize pools above an even share. Both are means over its tables. */
  readonly total: Banded;
}

/** A row's course through the run. */
export function courseOf(job: Job, state: RunState, row: Row): Moment[] {
  return courseTo(scoreOf(row), job, state, subjectAt(job, tablesInPlay(state.botLog, job), row.name));
}

/** The course of a gauntlet's first bot against one opponent. */
export function leadCourseOf(job: Job, state: RunState, { name, lead }: Opponent): Moment[] {
  const shared = tablesInPlay(state.botLog, job).filter((table) =>
    job.tables[table]!.some((entry) => job.entries[entry]!.name === name),
  );
  const rival = job.terms.seats === 2 ? undefined : subjectAt(job, shared, name);
  return courseTo(lead, job, state, subjectAt(job, shared, job.entries[0]!.name), rival);
}

/** A subject's score, less a rival's, up to its `end`. Bands take the spread between rounds from there, so they end on its interval. */
function courseTo(end: Estimate, job: Job, state: RunState, subject: Subject, rival?: Subject): Moment[] {
  const measures = measuresOf(job.terms);
  const measure = measures.length - 1;
  const { grains, tables, seats } = state.totals.shape;
  const unit = grains[measure]! * scaleOf(job, measures[measure]!);
  const shareOf = (sums: Float64Array, of: Subject): number =>
    of.rows.reduce((total, row) => total + sums[measure * tables * seats + row]!, 0) / of.seats;
  let [rounds, plays, sum] = [0, 0, 0];
  const running = partsOf(job, state).flatMap((part) =>
    blocksOf(part.totals.timeline).map((block) => {
      rounds += block.rounds;
      plays += block.rounds * part.plays;
      sum += shareOf(block.sums, subject) - (rival ? shareOf(block.sums, rival) : 0);
      return { rounds, plays, value: (unit * sum) / plays };
    }),
  );
  const { score } = kindOf(job.terms);
  return running.map((point) => {
    // The timeline is rounded, and the summary is exact.
    const value = point.plays === plays ? end.mean : point.value;
    const wider = Math.sqrt(plays / point.plays);
    const margin = end.ci95 === null ? 0 : (end.ci95[1] - end.mean) * wider;
    const [low, high] =
      score.isShare && end.stderr !== null
        ? bounded({ mean: value, stderr: end.stderr * wider }, point.rounds, prizeRangeOf(job)).ci95!
        : [value - margin, value + margin];
    const totalOf = (rate: number): number => ((rate - score.par(job.terms)) * point.plays) / score.per;
    return {
      plays: point.plays,
      rate: { value, low, high },
      total: { value: totalOf(value), low: totalOf(low), high: totalOf(high) },
    };
  });
}
