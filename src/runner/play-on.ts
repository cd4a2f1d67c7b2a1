import { isPrecise, isPrecisionLook, nextPrecisionLook } from "../stats/precision.js";
import { addTotals } from "../stats/totals.js";
import { noteFirstFault } from "./conduct.js";
import { type Ledger, nextRound } from "./ledger.js";
import type { Played } from "./play-task.js";
import type { Session } from "./session.js";

export interface Stretch {
  /** The first round not to play. */
  readonly to: number;
  /** Stops early, once every interval is within this many bb100 either way. */
  readonly precision?: number | null;
  /** Called each time that rounds have been added to the ledger. */
  readonly onPlayed?: () => void;
}

/** Plays on from where a ledger ends. It throws as `Session.rounds` does, and the ledger then holds what was played. */
export async function playOn(
  session: Session,
  ledger: Ledger,
  { to, precision = null, onPlayed }: Stretch,
): Promise<void> {
  const { job, schedule } = session;
  if (precision !== null && (await hasPrecision(session, ledger, precision))) return;
  const nextLook = precision === null ? undefined : nextPrecisionLook;
  let since = performance.now();
  for await (const piece of session.rounds<null, Played>({
    name: "runner/play-task",
    input: null,
    from: nextRound(ledger),
    to,
    nextLook,
  })) {
    const { totals, faults } = piece.value;
    if (piece.from < schedule.fullRounds) addTotals(ledger.totals, totals);
    else ledger.short = { deals: schedule.lastDeals, totals };
    for (const fault of faults) noteFirstFault(ledger.conduct, job, fault);
    for (const [entry, times] of piece.samples) ledger.samples[entry]! += times;
    const now = performance.now();
    ledger.seconds += (now - since) / 1000;
    since = now;
    if (precision !== null && (await hasPrecision(session, ledger, precision))) return;
    onPlayed?.();
  }
}

/** Whether the ledger ends at a round that is looked at, with every interval within `target`. */
export async function hasPrecision({ job }: Session, ledger: Ledger, target: number): Promise<boolean> {
  const { rounds } = ledger.totals;
  if (ledger.short || !isPrecisionLook(rounds)) return false;
  const { Standings } = await import("./standings.js");
  const standings = new Standings(job, ledger);
  return isPrecise(
    rounds,
    standings.subjects.map((subject) => [standings.score(subject), standings.tellingRounds(subject)] as const),
    target,
  );
}
