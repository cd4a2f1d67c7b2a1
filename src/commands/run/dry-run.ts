import type { Config } from "../../experiment/config.js";
import { playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import { PLAY } from "../../play/dispatcher.js";
import { prepareRun, type RunOptions } from "../../play/prepare-run.js";
import { tablesInPlay } from "../../standings/bot-log.js";
import { withWorkers } from "../../play/with-workers.js";
import { keptRounds, otherTables } from "../../standings/run-state.js";
import { confirmKept, type ReusedTables, stateWith } from "../../play/reuse.js";
import { roundsOfShard } from "../../store/shard.js";

/** What a run would come to. */
export interface RunPlan {
  readonly name: string;
  readonly entries: number;
  readonly tables: number;
  readonly rounds: number;
  /** Those to be played, over all tables. In a freezeout it is a guess, from the sample. */
  readonly hands: number;
  /** Given with `reuse`. */
  readonly reused?: ReusedTables;
  readonly workers: number;
  /** A rough guess, from a short sample. */
  readonly seconds: number;
}

const SAMPLE_MS = 1000;
const SAMPLED_TABLES = 40;

/** Checks a config and its bots, and plays for about a second to see how long the run would take. It writes nothing. */
export function dryRun(config: string | Config, options: RunOptions = {}): Promise<RunPlan> {
  return withWorkers(options, async (open) => {
    const { job, request, reuse } = await prepareRun(config, { ...options, resume: false });
    const state = reuse && stateWith(reuse);
    const dispatcher = await open(job, state?.botLog);
    await dispatcher.load();
    const reused = state && (await confirmKept(dispatcher, state, reuse));
    const { terms } = job;
    const { schedule, pool } = dispatcher;
    const inPlay = tablesInPlay(dispatcher.botLog, job);
    const [from, to] = roundsOfShard(request.shard, schedule.rounds);
    const shortfall = to > schedule.fullRounds ? terms.dealsPerMatch - schedule.lastDeals : 0;
    const playsFrom = (round: number): number =>
      Math.max(0, (to - round) * playsPerMatch(terms, terms.dealsPerMatch) - shortfall * playsPerMatch(terms, 1));
    const anew = state ? otherTables(job, state) : inPlay;
    const further = state ? (inPlay.length - anew.length) * playsFrom(keptRounds(job, state)) : 0;
    const plays = anew.length * playsFrom(from) + further;

    const toPlay = further > 0 ? inPlay : anew;
    const stride = Math.ceil(toPlay.length / SAMPLED_TABLES);
    const tables = toPlay.filter((_, index) => index % stride === 0);
    const began = performance.now();
    let sample = { ms: 0, hands: 0, plays: 1 };
    // Ever larger samples, from a single deal, so that slow bots are not kept long and fast ones get warmed up.
    for (let size = 1; performance.now() - began < SAMPLE_MS && sample.plays < plays; size *= 2) {
      const deals = isFreezeout(terms)
        ? 1
        : Math.min(size, terms.dealsPerMatch, to - from > 1 ? Infinity : schedule.lastDeals);
      const rounds = Math.min(Math.ceil(size / deals), to - from);
      const { value, ms } = await dispatcher.once({
        name: PLAY,
        input: null,
        from,
        to: from + rounds,
        tables,
        deals,
      });
      sample = {
        ms,
        hands: value.totals.hands.reduce((sum, hands) => sum + hands),
        plays: tables.length * rounds * playsPerMatch(terms, deals),
      };
      if (size >= (to - from) * terms.dealsPerMatch) break;
    }
    return {
      name: job.name,
      entries: job.entries.length,
      tables: inPlay.length,
      rounds: to - from,
      hands: isFreezeout(terms) ? Math.round((plays * sample.hands) / sample.plays) : plays,
      ...(reused && { reused }),
      workers: pool.workers,
      seconds: (plays * sample.ms) / sample.plays / 1000 / Math.max(1, Math.min(pool.workers, to - from)),
    };
  });
}
