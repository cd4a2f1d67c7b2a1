import { isHandNews } from "../pool/task.js";
import { isSlowBot } from "../standings/meter.js";
import { noteFirstFault } from "../standings/bot-log.js";
import { type Dispatcher, type Plan, PLAY } from "./dispatcher.js";
import { hasFreshCards } from "../pool/job.js";
import type { RunRecord } from "../store/record.js";
import { joinKept, keptRounds, nextRound, otherTables, type RunState } from "../standings/run-state.js";
import { isPrecise, isPrecisionLook, nextPrecisionLook } from "../stats/precision.js";
import { addTotals } from "../stats/totals.js";
import type { RepeatCheck } from "./repeat-check.js";

export interface Stretch {
  /** The first round not to play. */
  readonly to: number;
  /** Stops early, once every interval is within this many bb100 either way. */
  readonly precision?: number | null;
  /** Watches the play. */
  readonly check?: RepeatCheck;
  /** What it has is not played again. With a `check`, what has to be kept is added to it. */
  readonly record?: RunRecord | undefined;
  /** Called each time that rounds have been added to the run's state, or slow bots have played so many hands beyond it. */
  readonly onPlayed?: (beyond: number) => void;
}

/** Plays on from where a run's state ends. It throws as `Dispatcher.rounds` does, and the run's state then holds what was played. */
export async function playOn(dispatcher: Dispatcher, state: RunState, stretch: Stretch): Promise<void> {
  const { job } = dispatcher;
  const full = state.kept?.totals.rounds ?? 0;
  const end = keptRounds(job, state);
  // The other tables first catch up with those that were taken over.
  const catchUp = async (part: "full" | "short", to: number): Promise<void> => {
    if (nextRound(state) >= Math.min(to, end, stretch.to)) return;
    const tables = otherTables(job, state);
    if (tables.length === 0) return joinKept(job, state, part);
    const onPlayed = (beyond: number): void => {
      // Before the caller hears of it, so that no checkpoint has these rounds without the kept tables.
      if (nextRound(state) === to) joinKept(job, state, part);
      stretch.onPlayed?.(beyond);
    };
    await playTables(
      dispatcher,
      state,
      { ...stretch, to: Math.min(to, stretch.to), precision: null, onPlayed },
      tables,
    );
  };
  await catchUp("full", full);
  await catchUp("short", end);
  await playTables(dispatcher, state, stretch, [...job.tables.keys()]);
}

async function playTables(
  dispatcher: Dispatcher,
  state: RunState,
  { to, precision = null, check, record, onPlayed }: Stretch,
  among: readonly number[],
): Promise<void> {
  const { job, schedule } = dispatcher;
  if (precision !== null && (await hasPrecision(dispatcher, state, precision))) return;
  const nextLook = precision === null ? undefined : nextPrecisionLook;
  let since = performance.now();
  const kept = check && record;
  const isKept = (table: number): boolean =>
    job.record || hasFreshCards(job, dispatcher.botLog.fresh, table) || isSlow(table);
  const isSlow = (table: number): boolean =>
    job.tables[table]!.some((entry) => isSlowBot(job, dispatcher.botLog.meter, entry));
  /** By round. */
  const handsTold = new Map<number, number>();
  let beyond = 0;
  const plan: Plan<typeof PLAY> = {
    name: PLAY,
    input: null,
    from: nextRound(state),
    to,
    tables: among,
    nextLook,
    // Bots that repeat themselves play a short round again from its start, unless they are slow.
    known:
      record &&
      ((task) =>
        record
          .known(task)
          .filter(({ fresh, deals, table }) => fresh || deals === 0 || deals === task.deals || isSlow(table))),
    record: ({ tables }) => kept && { tables: tables.filter(isKept), samples: [] },
    onNews(news) {
      if (!isHandNews(news)) return;
      const { round, deals } = news.piece;
      kept?.addToJournal(news.piece);
      if (deals > 0) return;
      handsTold.set(round, (handsTold.get(round) ?? 0) + 1);
      onPlayed?.(++beyond);
    },
  };
  for await (const piece of (check ?? dispatcher).rounds(plan)) {
    kept?.add(
      piece.recorded.filter(({ table }) => piece.slowTables.includes(table) || isKept(table)),
      piece.from,
      piece.to,
    );
    for (let round = piece.from; beyond > 0 && round < piece.to; round++) {
      beyond -= handsTold.get(round) ?? 0;
      handsTold.delete(round);
    }
    const { totals, faults } = piece.value;
    if (piece.from < schedule.fullRounds) addTotals(state.totals, totals);
    else state.short = { deals: schedule.lastDeals, totals };
    for (const fault of faults) noteFirstFault(state.botLog, job, fault);
    const now = performance.now();
    state.seconds += (now - since) / 1000;
    since = now;
    if (piece.isLook && (await hasPrecision(dispatcher, state, precision!))) return;
    onPlayed?.(beyond);
  }
}

/** Whether the run's state ends at a round that is looked at, with every interval within `target`. */
export async function hasPrecision({ job }: Dispatcher, state: RunState, target: number): Promise<boolean> {
  const { rounds } = state.totals;
  if (state.short || !isPrecisionLook(rounds)) return false;
  const { Standings } = await import("../standings/standings.js");
  const standings = new Standings(job, state);
  return isPrecise(
    rounds,
    standings.subjects.map((subject) => [standings.score(subject), standings.tellingRounds(subject)] as const),
    target,
  );
}
