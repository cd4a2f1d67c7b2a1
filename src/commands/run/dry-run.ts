import type { Config } from "../../experiment/config.js";
import { isSandboxed } from "../../hosts/packed.js";
import { playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import { type Dispatcher, PLAY } from "../../play/dispatcher.js";
import { prepareRun } from "../../play/prepare-run.js";
import { withWorkers } from "../../play/with-workers.js";
import { type Job, roundsOf } from "../../pool/job.js";
import type { ReusedTables, RunOptions } from "../../pool/play-options.js";
import type { Task } from "../../pool/task.js";
import { tablesInPlay } from "../../standings/bot-log.js";
import { keptRounds, otherTables } from "../../standings/run-state.js";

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
const SAMPLED_TABLES = 20;

/** Checks a config and its bots, and plays for about a second to see how long the run would take. It writes nothing. */
export function dryRun(config: string | Config, options: RunOptions = {}): Promise<RunPlan> {
  return withWorkers(options, async (open) => {
    const { job, request, reuse } = await prepareRun(config, { ...options, resume: false });
    const state = reuse?.state;
    const dispatcher = await open(job, state?.botLog);
    await dispatcher.load();
    const reused = await reuse?.confirm(dispatcher);
    const { terms } = job;
    const { schedule, pool } = dispatcher;
    const inPlay = tablesInPlay(dispatcher.botLog, job);
    const [from, to] = roundsOf(job, request.shard);
    const shortfall = to > schedule.fullRounds ? terms.dealsPerMatch - schedule.lastDeals : 0;
    const playsFrom = (round: number): number =>
      Math.max(0, (to - round) * playsPerMatch(terms, terms.dealsPerMatch) - shortfall * playsPerMatch(terms, 1));
    const anew = state ? otherTables(job, state) : inPlay;
    const further = state ? (inPlay.length - anew.length) * playsFrom(keptRounds(job, state)) : 0;
    const plays = anew.length * playsFrom(from) + further;

    const deals = isFreezeout(terms) ? 1 : from < schedule.fullRounds ? terms.dealsPerMatch : schedule.lastDeals;
    const tables = seatingEveryone(job, further > 0 ? inPlay : anew);
    const match = await timeMatches(dispatcher, tables, { from, to, deals });
    const matches = plays / playsPerMatch(terms, deals);
    return {
      name: job.name,
      entries: job.entries.length,
      tables: inPlay.length,
      rounds: to - from,
      hands: isFreezeout(terms) ? Math.round(matches * match.hands) : plays,
      ...(reused && { reused }),
      workers: pool.workers,
      seconds: (matches * match.ms) / 1000 / Math.max(1, Math.min(pool.workers, to - from)),
    };
  });
}

/** A few of these tables, at which each entry sits about once. */
function seatingEveryone({ tables }: Job, among: readonly number[]): number[] {
  const seated = new Set<number>();
  const chosen: number[] = [];
  // Tables of newcomers come first, and then any that seat one who is left over.
  for (const test of ["every", "some"] as const) {
    for (const table of among) {
      if (!tables[table]![test]((entry) => !seated.has(entry))) continue;
      chosen.push(table);
      for (const entry of tables[table]!) seated.add(entry);
    }
  }
  return chosen.filter((_, index) => index % Math.ceil(chosen.length / SAMPLED_TABLES) === 0);
}

/**
 * The mean time of a match of so many deals at these tables, and in a freezeout its hands. Samples grow from a single
 * deal, so that slow bots are not kept long and quick ones get warmed up.
 */
async function timeMatches(
  dispatcher: Dispatcher,
  tables: readonly number[],
  { from, to, deals }: Pick<Task, "from" | "to" | "deals">,
): Promise<{ ms: number; hands: number }> {
  const { job, pool } = dispatcher;
  if (tables.length === 0 || from === to) return { ms: 0, hands: 0 };
  const groups = [...tables.keys()].slice(0, Math.max(1, pool.workers));
  // A sandboxed player takes far longer to start than to play a deal, and its calls have no price.
  const hasSandbox = tables.some((table) => job.tables[table]!.some((entry) => isSandboxed(job.entries[entry]!.bot)));
  let spentMs = 0;
  let before = { deals: 0, ms: 0 };
  for (let size = 1; ; size *= hasSandbox && size < deals ? 16 : 2) {
    const rounds = Math.min(Math.max(1, Math.floor(size / deals)), to - from);
    const plan = { name: PLAY, input: null, from, to: from + rounds, deals: Math.min(size, deals) };
    const pieces = await Promise.all(
      groups.map((group) =>
        dispatcher.once({ ...plan, tables: tables.filter((_, index) => index % groups.length === group) }),
      ),
    );
    const meanOf = (amounts: number[]): number => amounts.reduce((sum, each) => sum + each) / (rounds * tables.length);
    const ms = meanOf(pieces.map((piece) => piece.ms));
    // The clock would also count the loading of each thread's bots.
    spentMs += Math.max(...pieces.map((piece) => piece.ms));
    const needsSecond = hasSandbox && size === 1 && ms < SAMPLE_MS;
    if (size >= deals * (to - from) || (spentMs >= SAMPLE_MS && !needsSecond)) {
      // What a sandboxed match costs to start is paid once, so only the growth since the last sample is scaled up.
      const base = hasSandbox ? before : { deals: 0, ms: 0 };
      const msPerDeal = plan.deals < deals ? Math.max(0, ms - base.ms) / (plan.deals - base.deals) : 0;
      const hands = meanOf(pieces.flatMap((piece) => [...piece.value.totals.hands]));
      return { ms: ms + msPerDeal * (deals - plan.deals), hands };
    }
    before = { deals: plan.deals, ms };
  }
}
