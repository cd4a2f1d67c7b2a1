// A run's rule for the driver: results go into its state, and actions into its record.
import { playsPerMatch } from "../match/kind.js";
import { isFreezeout } from "../match/terms.js";
import { isHandNews } from "../pool/task.js";
import { isSlowBot, noteFirstFault, tablesInPlay } from "../standings/bot-log.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { hasFreshCards } from "../pool/job.js";
import type { RunRecord } from "../store/record.js";
import {
  handsPlayed,
  joinKept,
  keptRounds,
  nextRound,
  otherTables,
  type RunState,
  waitingTables,
} from "../standings/run-state.js";
import { isPrecise, nextPrecisionLook } from "../stats/stopping.js";
import { addTotals } from "../stats/totals.js";
import { type Driving, playUntil, type Rule } from "./driver.js";
import type { Played } from "./tasks/play.js";

export interface Stretch extends Driving {
  /** The first round not to play. */
  readonly to: number;
  /** Stops early, once every interval is within this many bb100 either way. */
  readonly precision?: number | null;
  /** What it has is not played again. With a `check`, what has to be kept is added to it. */
  readonly record?: RunRecord | undefined;
}

/** Plays on from where a run's state ends. It throws as `Dispatcher.rounds` does, and the state then holds what was played. */
export async function playOn(dispatcher: Dispatcher, state: RunState, stretch: Stretch): Promise<void> {
  const { job } = dispatcher;
  const rule = ruleOf(dispatcher, state, stretch);

  // The other tables first catch up with those that were taken over: their full rounds, and then their short one.
  const keptEnd = keptRounds(job, state);
  for (const [part, end] of [
    ["full", state.kept?.totals.rounds ?? 0],
    ["short", keptEnd],
  ] as const) {
    if (nextRound(state) >= Math.min(end, keptEnd, stretch.to)) continue;
    const tables = otherTables(job, state);
    // They join as the last piece is added, so that no checkpoint has these rounds without them.
    const add = (piece: Piece<Played>): void => {
      void rule.add(piece);
      if (piece.to === end) joinKept(job, state, part);
    };
    const rounds = { from: nextRound(state), to: Math.min(end, stretch.to), tables };
    if (tables.length === 0) joinKept(job, state, part);
    else await playUntil(dispatcher, planOf(dispatcher, rounds, stretch), { ...rule, add }, stretch);
  }
  const { precision = null } = stretch;
  const isMet = precision === null ? undefined : (): Promise<boolean> => hasPrecision(dispatcher, state, precision);
  const rest = { from: nextRound(state), to: stretch.to, nextLook: isMet && nextPrecisionLook };
  await playUntil(dispatcher, planOf(dispatcher, rest, stretch), { ...rule, isMet }, stretch);
}

function isSlowTable({ job, botLog }: Dispatcher, table: number): boolean {
  return job.tables[table]!.some((entry) => isSlowBot(job, botLog.meter, entry));
}

/** Whether a table's actions go into the record: they cannot be had again from the seed, or not cheaply. */
function isRecorded(dispatcher: Dispatcher, table: number): boolean {
  const { job, botLog } = dispatcher;
  return job.record || hasFreshCards(job, botLog.fresh, table) || isSlowTable(dispatcher, table);
}

function planOf(
  dispatcher: Dispatcher,
  rounds: Pick<Plan, "from" | "to" | "tables" | "nextLook">,
  { check, record }: Stretch,
): Plan<"play"> {
  const written = check && record;
  return {
    name: "play",
    input: null,
    ...rounds,
    // Bots that repeat themselves play a short round again from its start, unless they are slow.
    known: (task) =>
      (record?.known(task) ?? []).filter(
        ({ fresh, deals, table }) => fresh || deals === 0 || deals === task.deals || isSlowTable(dispatcher, table),
      ),
    record: ({ tables }) => written && { tables: tables.filter((table) => isRecorded(dispatcher, table)) },
    onNews: (news) => (isHandNews(news) ? written?.addToJournal(news.piece, dispatcher.botLog.meter.calls) : undefined),
  };
}

/** Adds results to the run's state and its record. */
function ruleOf(dispatcher: Dispatcher, state: RunState, { to, check, record }: Stretch): Rule<Played> {
  const { job, schedule, botLog } = dispatcher;
  const { terms } = job;
  let since = performance.now();
  return {
    add(piece) {
      const { totals, faults } = piece.value;
      if (check) record?.add(piece.chunks, piece, botLog.meter.calls);
      if (piece.from < schedule.fullRounds) addTotals(state.totals, totals);
      else state.short = { deals: schedule.lastDeals, totals };
      for (const fault of faults) noteFirstFault(botLog, job, fault);
      const now = performance.now();
      state.seconds += (now - since) / 1000;
      since = now;
    },
    hands() {
      const [next, played, waiting] = [nextRound(state), handsPlayed(state), waitingTables(state).length];
      const tables = tablesInPlay(botLog, job).length;
      const matchesLeft = tables * (to - next) - waiting * Math.max(0, Math.min(to, keptRounds(job, state)) - next);
      // A freezeout's length is known only from those that have been played.
      const inMatch = isFreezeout(terms)
        ? played / Math.max(1, (tables - waiting) * (next - state.from))
        : Math.min(job.length, playsPerMatch(terms, terms.dealsPerMatch));
      return { played, expected: played + matchesLeft * inMatch };
    },
    handsIn: (news) => (isHandNews(news) && news.piece.deals === 0 ? { round: news.piece.round, hands: 1 } : undefined),
  };
}

/** Whether the run's state ends at a round that is looked at, with every interval within `target`. */
export async function hasPrecision({ job }: Dispatcher, state: RunState, target: number): Promise<boolean> {
  const { rounds } = state.totals;
  if (state.short || nextPrecisionLook(rounds - 1) !== rounds) return false;
  const { Standings } = await import("../standings/standings.js");
  const standings = new Standings(job, state);
  return standings.subjects.every((each) => isPrecise(standings.score(each), standings.tellingRounds(each), target));
}
