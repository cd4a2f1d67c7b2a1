// Even with no record, a results folder keeps enough to show that play has changed since.
import type { HandPosition } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import type { Task } from "../pool/task.js";
import { tablesInPlay } from "../standings/bot-log.js";
import { handsPlayed, nextRound, type RunState, waitingTables } from "../standings/run-state.js";
import { extremesOf } from "../stats/style.js";
import { blocksOf, rowOf, type Totals } from "../stats/totals.js";
import type { StoredRun } from "../store/stored-run.js";
import type { Dispatcher } from "./dispatcher.js";
import { changedEntries } from "./repeat-check.js";
import { samplesFor } from "./samples.js";
import { isAt, momentOf, type ReplayedHand } from "./tasks/replay.js";

/** The most play, as the run itself measured it, that checking the matches around a hand may take. */
const MOST_SECONDS = 1;

/** Plays the run's recorded matches again, and says of each entry at these tables that now acts otherwise how that shows. */
export async function changedBots(
  dispatcher: Dispatcher,
  { passed, botLog }: RunState,
  tables: readonly number[],
): Promise<Map<number, string>> {
  const { job } = dispatcher;
  const seated = new Set(tables.flatMap((table) => job.tables[table]!));
  const samples = samplesFor(job, passed, (entry) => seated.has(entry));
  const changed = [...(await changedEntries(dispatcher, samples)), ...botLog.unrepeatable];
  const how = (entry: number): string =>
    botLog.unrepeatable.includes(entry)
      ? "did not repeat itself even during the run"
      : "now plays the run's recorded matches differently";
  const entries = [...seated].filter((entry) => changed.includes(entry));
  return new Map(entries.map((entry) => [entry, `bot "${job.entries[entry]!.name}" ${how(entry)}`]));
}

/** The totals that count a hand, or `null` if the run did not play it. */
export function totalsWith(state: RunState, { round, table, hand }: HandPosition): Totals | null {
  if (round < state.from || round >= nextRound(state) || waitingTables(state).includes(table)) return null;
  if (round < state.from + state.totals.rounds) return state.totals;
  return hand < state.short!.deals ? state.short!.totals : null;
}

/** A hand among an entry's biggest must come to the same chips, and any other must stay below those. */
function changedChips(job: Job, totals: Totals, at: HandPosition, { story }: ReplayedHand): string[] {
  const entries = job.tables[at.table]!;
  return [...new Set(entries)].flatMap((entry) => {
    const { name } = job.entries[entry]!;
    const now = story?.seats.flatMap((seat) => (seat.name === name ? (seat.chips ?? []) : [])) ?? [];
    const { wins, losses } = extremesOf(totals, rowOf(at.table, entries, entries.indexOf(entry)));
    const lost = [...wins, ...losses].find((big) => isAt({ ...at, ...big }, at) && !now.includes(big.chips));
    if (lost) return `bot "${name}" ${lost.chips > 0 ? "won" : "lost"} ${Math.abs(lost.chips)} chips in it then`;
    const beyond = now.find((chips) => chips > (wins[0]?.chips ?? 0) || chips < (losses[0]?.chips ?? 0));
    if (beyond === undefined) return [];
    return `bot "${name}" never ${beyond > 0 ? "won" : "lost"} as many as ${Math.abs(beyond)} chips in a hand at this table`;
  });
}

/**
 * The timeline holds the score of each block of rounds. If the one with this round is quick to play at a table, it is
 * played again. It gives the number of its rounds if it then comes out otherwise, and else 0.
 */
export async function changedBlock(
  { job, manifest }: StoredRun,
  state: RunState,
  dispatcher: Dispatcher,
  { round, table }: Pick<HandPosition, "round" | "table">,
): Promise<number> {
  const short = round < state.from + state.totals.rounds ? null : state.short;
  const { timeline, hands, rounds } = (short ?? state).totals;
  const index = Math.floor(round / timeline.width);
  const block = timeline.blocks.get(index)!;
  const share = (hands[table]! * block.rounds) / rounds / handsPlayed(state);
  if (share * state.seconds * manifest.workers > MOST_SECONDS) return 0;
  const from = short ? round : Math.max(index * timeline.width, state.from);
  const deals = short?.deals ?? job.terms.dealsPerMatch;
  const plan = { name: "play" as const, input: null, from, to: from + block.rounds, tables: [table], deals };
  const again = blocksOf((await dispatcher.once(plan)).value.totals.timeline);
  const isSame = block.sums.every(
    (sum, cell) =>
      Math.floor(cell / job.terms.seats) % job.tables.length !== table ||
      sum === again.reduce((total, { sums }) => total + sums[cell]!, 0),
  );
  return isSame ? 0 : block.rounds;
}

/** Whether two lists of moves are the same as far as both go. */
function agree(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

/** What shows, with no further play, that a hand is not what it was in the run. A `viewer` is told of no other bot's messages. */
export function changesInHand(
  job: Job,
  state: RunState,
  at: HandPosition,
  replayed: ReplayedHand,
  viewer?: string,
): string[] {
  const changes = [...state.botLog.firstFaults, ...(state.stoppedBy ? [state.stoppedBy] : [])].flatMap(
    ({ entry, call, message }) => {
      const { name } = job.entries[entry]!;
      if (!call || !isAt(call, at)) return [];
      if (replayed.notes.some((note) => note.kind === "fault" && note.bot === name && note.at === momentOf(call)))
        return [];
      return `bot "${name}" faulted in it then, and does not now${name === (viewer ?? name) ? `: it ${message}` : ""}`;
    },
  );
  if (state.passed.some((sample) => isAt({ ...sample, hand: at.hand }, at) && !agree(sample.moves, replayed.moves)))
    changes.push("the actions up to its end are not those that the run recorded");
  const totals = totalsWith(state, at);
  if (totals === null || !tablesInPlay(state.botLog, job).includes(at.table)) return changes;
  if (replayed.stoppedBy) return [...changes, "play stops at a fault that the run did not meet"];
  return [...changes, ...changedChips(job, totals, at, replayed)];
}

/** What shows that play has changed at a hand's table, though perhaps not in that very hand. */
export async function changesAround(
  run: StoredRun,
  state: RunState,
  dispatcher: Dispatcher,
  at: HandPosition,
  { moves }: ReplayedHand,
): Promise<string[]> {
  const { round, table, rotation, hand } = at;
  if (!tablesInPlay(state.botLog, run.job).includes(table)) return [];
  const bots = await changedBots(dispatcher, state, [table]);
  if (bots.size > 0 || totalsWith(state, at) === null) return [...bots.values()];
  // The hand was played in its rotation alone, and the run played it among the others.
  const record = (): Task["record"] => ({ samples: [[round, table]] });
  const plan = { from: round, to: round + 1, tables: [table], deals: hand + 1, record };
  const whole = (await dispatcher.once({ name: "unscored", input: null, ...plan })).recorded[0]?.moves[rotation] ?? "";
  if (!agree(whole, moves)) return ["its bots play it differently each time"];
  const matches = await changedBlock(run, state, dispatcher, at);
  const which = matches === 1 ? "its match no longer gives" : `the ${matches} matches around it no longer give`;
  return matches === 0 ? [] : [`${which} the stored result`];
}
