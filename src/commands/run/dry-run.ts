import { group, sum } from "d3-array";
import type { Config } from "../../experiment/config.js";
import { isSandboxed } from "../../hosts/packed.js";
import { playsPerMatch } from "../../match/kind.js";
import { isFreezeout } from "../../match/terms.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { prepareRun } from "../../play/prepare-run.js";
import { startingPointOf } from "../../play/starting-point.js";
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
    const start = startingPointOf(null, await prepareRun(config, { ...options, resume: false }), options);
    const { job, state } = start;
    const dispatcher = await open(job, state.botLog);
    await dispatcher.load();
    const reused = await start.confirm?.(dispatcher);
    const { terms } = job;
    const { schedule, pool } = dispatcher;
    const [from, to] = roundsOf(job, start.request.shard);
    const dealsIn = (round: number): number => (round < schedule.fullRounds ? terms.dealsPerMatch : schedule.lastDeals);
    const playsFrom = (round: number): number =>
      round < to
        ? (to - round - 1) * playsPerMatch(terms, terms.dealsPerMatch) + playsPerMatch(terms, dealsIn(to - 1))
        : 0;
    const [inPlay, anew] = [tablesInPlay(state.botLog, job), otherTables(job, state)];
    const further = (inPlay.length - anew.length) * playsFrom(keptRounds(job, state));
    const plays = anew.length * playsFrom(from) + further;

    const deals = isFreezeout(terms) ? 1 : dealsIn(from);
    const match = await timeMatches(dispatcher, seatingEveryone(job, further > 0 ? inPlay : anew), { from, to, deals });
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
  const groups = [...group(tables, (_, index) => index % Math.max(1, pool.workers)).values()];
  // A sandboxed player takes far longer to start than to play a deal, and its calls have no price.
  const hasSandbox = tables.some((table) => job.tables[table]!.some((entry) => isSandboxed(job.entries[entry]!.bot)));
  let spentMs = 0;
  let before = { deals: 0, ms: 0 };
  for (let size = 1; ; size *= hasSandbox && size < deals ? 16 : 2) {
    const rounds = Math.min(Math.max(1, Math.floor(size / deals)), to - from);
    const plan = { name: "play" as const, input: null, from, to: from + rounds, deals: Math.min(size, deals) };
    const pieces = await Promise.all(groups.map((own) => dispatcher.once({ ...plan, tables: own })));
    const ms = sum(pieces, (piece) => piece.ms) / (rounds * tables.length);
    const hands = sum(pieces, (piece) => sum(piece.value.totals.hands)) / (rounds * tables.length);
    // The clock would also count the loading of each thread's bots.
    spentMs += Math.max(...pieces.map((piece) => piece.ms));
    // What a sandboxed match costs to start is paid once, so only the growth since the last sample is scaled up.
    const msPerDeal = plan.deals < deals ? Math.max(0, ms - before.ms) / (plan.deals - before.deals) : 0;
    const needsSecond = hasSandbox && size === 1 && ms < SAMPLE_MS;
    if (size >= deals * (to - from) || (spentMs >= SAMPLE_MS && !needsSecond))
      return { ms: ms + msPerDeal * (deals - plan.deals), hands };
    if (hasSandbox) before = { deals: plan.deals, ms };
  }
}
