import { tablesInPlay } from "./conduct.js";
import { FaultStop } from "./fault-errors.js";
import type { Probe, Repeated } from "./repeat-task.js";
import type { Session } from "./session.js";

/** A check plays this share of a run's deals, up to three times over, so that it costs a long run under 1%. */
const SHARE = 1 / 400;
const FEWEST_DEALS = 50;
const MOST_DEALS = 150;
const MOST_TOURNAMENTS = 3;

/** A few matches at the start of a range of rounds, at enough tables to seat every entry. */
export function chooseProbes({ job, conduct, schedule }: Session, from: number, to: number): Probe[] {
  const { dealsPerMatch, format } = job.terms;
  const wanted = Math.min(Math.max(FEWEST_DEALS, Math.floor((to - from) * dealsPerMatch * SHARE)), MOST_DEALS);
  const matches =
    format === "freezeout"
      ? Math.min(Math.ceil((to - from) * SHARE), MOST_TOURNAMENTS)
      : Math.ceil(wanted / dealsPerMatch);
  const end = Math.min(to, from + matches);

  const probes: Probe[] = [];
  const seated = new Set<number>();
  const inPlay = tablesInPlay(conduct, job);
  // Tables of nothing but new faces first, since they take the fewest matches.
  for (const least of [job.terms.seats, 1]) {
    for (const table of inPlay) {
      const entries = job.tables[table]!;
      if (entries.filter((entry) => !seated.has(entry)).length < least) continue;
      for (const entry of entries) seated.add(entry);
      for (let round = from; round < end; round++) {
        const deals = Math.min(
          wanted - (format === "freezeout" ? 0 : (round - from) * dealsPerMatch),
          round < schedule.fullRounds ? dealsPerMatch : schedule.lastDeals,
        );
        probes.push({ round, table, deals, actions: [] });
      }
    }
  }
  return probes;
}

/**
 * Records new probes and checks them, or checks recorded ones again. A bot that breaks down, and not as the run has it
 * stored, is among those that differ, and the probes at its tables are left out.
 */
export async function checkRepeats(session: Session, probes: readonly Probe[]): Promise<Repeated> {
  const tables = [...new Set(probes.map(({ table }) => table))];
  try {
    const plan = { name: "runner/repeat-task", input: probes, from: 0, to: 0, tables, isAside: true };
    return (await session.once<readonly Probe[], Repeated>(plan)).value;
  } catch (error) {
    if (!(error instanceof FaultStop)) throw error;
    const { entry } = error.report;
    const others = probes.filter(({ table }) => !session.job.tables[table]!.includes(entry));
    // An error that nothing waited for can come from a bot that is in no probe.
    const isStuck = others.length === 0 || others.length === probes.length;
    const rest = isStuck ? { probes: [], differing: [] } : await checkRepeats(session, others);
    return { ...rest, differing: [entry, ...rest.differing] };
  }
}

/** The entries that these probes seat, at tables that are still in play. */
export function entriesProbed({ job, conduct }: Session, probes: readonly Probe[]): Set<number> {
  const inPlay = new Set(tablesInPlay(conduct, job));
  return new Set(probes.flatMap(({ table }) => (inPlay.has(table) ? job.tables[table]! : [])));
}
