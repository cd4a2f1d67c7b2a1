// A run's play, with the repeat check around it.
import { InputError } from "../game/errors.js";
import { noteUnrepeatable, tablesInPlay } from "./conduct.js";
import { Interrupted } from "./errors.js";
import { FaultStop } from "./fault-errors.js";
import { handsPlayed, type Ledger, nextRound } from "./ledger.js";
import { playOn } from "./play-on.js";
import type { PlayOptions } from "./play-options.js";
import { checkRepeats, chooseProbes, entriesProbed } from "./repeat-check.js";
import type { Session } from "./session.js";
import { roundsOfShard } from "./shard.js";
import type { Sitting } from "./sitting.js";

/** Plays the rounds that are left, with the repeat check before and after. It returns what cut that short, if anything. */
export async function playAndCheck(
  session: Session,
  { ledger, request }: Sitting,
  options: PlayOptions,
  onPlayed: () => unknown,
): Promise<Interrupted | FaultStop | null> {
  const [from, to] = roundsOfShard(request.shard, session.schedule.rounds);
  const report = (): void =>
    options.onProgress?.({
      hands: handsPlayed(ledger),
      share: (nextRound(ledger) - from) / Math.max(1, to - from),
      workers: session.pool.workers,
    });
  const check = async (probes: Ledger["probes"]): Promise<Ledger["probes"]> => {
    const repeated = await checkRepeats(session, probes);
    for (const entry of repeated.differing) noteUnrepeatable(ledger.conduct, entry);
    return repeated.probes;
  };
  // A bot that breaks down this early is not judged yet: the play has still to show whether it does so there too.
  const recordFirst = async (): Promise<void> => {
    const { probes, differing } = await checkRepeats(session, chooseProbes(session, from, to));
    const probed = new Set(probes.flatMap(({ table }) => session.job.tables[table]!));
    for (const entry of differing) if (probed.has(entry)) noteUnrepeatable(ledger.conduct, entry);
    ledger.probes = probes;
  };

  const first = ledger.probes.length === 0 ? recordFirst() : null;
  // If it fails, so does the play below, or else the `await` after it.
  first?.catch(() => {});
  try {
    report();
    await playOn(session, ledger, { to, precision: request.precision, onPlayed: () => (report(), onPlayed()) });
    await first;
    // Once more, with time gone by and the bots well used: that shows up a slow clock, and state that builds up.
    await check(ledger.probes);
    // A bot that broke down took its tables' probes with it, and nobody at those tables must go unchecked.
    const wanted = chooseProbes(session, from, nextRound(ledger));
    if (entriesProbed(session, ledger.probes).size < entriesProbed(session, wanted).size)
      ledger.probes = await check(wanted);
    if (tablesInPlay(ledger.conduct, session.job).length === 0) throw session.nothingLeft();
    return null;
  } catch (error) {
    if (error instanceof FaultStop) ledger.stoppedBy = error.report;
    if (error instanceof FaultStop || error instanceof Interrupted) return error;
    throw error;
  }
}

/** Hashes cannot see a file that a bot opens by itself, or an npm package, but its play can. */
export async function refuseChangedBots(session: Session, ledger: Ledger, folder: string): Promise<void> {
  const { differing } = await checkRepeats(session, ledger.probes);
  const changed = differing.filter((entry) => !ledger.conduct.unrepeatable.includes(entry));
  if (changed.length === 0) return;
  throw new InputError([
    `${folder} cannot be resumed, because stored matches no longer come out as they did:`,
    ...changed.map(
      (entry) =>
        `  bot "${session.job.entries[entry]!.name}" plays differently. Has a data file or a package that it uses changed?`,
    ),
    "Undo that, or start again with --force in place of --resume",
  ]);
}
