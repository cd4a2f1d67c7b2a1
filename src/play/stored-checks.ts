// Even with no record, a results folder keeps enough to show that play has changed since.
import { sameCall } from "../bot/fault.js";
import type { HandPosition } from "../match/kind.js";
import type { Job } from "../pool/job.js";
import type { Task } from "../pool/task.js";
import { tablesInPlay } from "../standings/bot-log.js";
import { handsPlayed, nextRound, type RunState, waitingTables } from "../standings/run-state.js";
import { extremesOf } from "../stats/style.js";
import { blocksOf, rowOf, type Totals } from "../stats/totals.js";
import type { StoredRun } from "../store/stored-run.js";
import { type Dispatcher, PLAY, UNSCORED } from "./dispatcher.js";
import { changedEntries } from "./repeat-check.js";
import { samplesFor } from "./samples.js";
import type { ReplayedHand } from "./tasks/replay.js";

/** The most play, as the run itself measured it, that checking the matches around a hand may take. */
const MOST_SECONDS = 1;

/** Plays the run's recorded matches again, and names the bots at these tables that now act otherwise. */
export async function changedBots(
  dispatcher: Dispatcher,
  state: RunState,
  tables: readonly number[],
): Promise<string[]> {
  const { job } = dispatcher;
  const seated = new Set(tables.flatMap((table) => job.tables[table]!));
  const samples = samplesFor(job, state.passed, (entry) => seated.has(entry));
  const differing = await changedEntries(dispatcher, samples);
  return [...seated].flatMap((entry) => {
    const bot = `bot "${job.entries[entry]!.name}"`;
    if (state.botLog.unrepeatable.includes(entry)) return `${bot} did not repeat itself even during the run`;
    return differing.includes(entry) ? `${bot} now plays the run's recorded matches differently` : [];
  });
}

/** The totals that count a hand, or `null` if the run did not play it. */
export function totalsWith(state: RunState, { round, table, hand }: HandPosition): Totals | null {
  if (round < state.from || round >= nextRound(state) || waitingTables(state).includes(table)) return null;
  if (round < state.from + state.totals.rounds) return state.totals;
  return hand < state.short!.deals ? state.short!.totals : null;
}

/** A hand among an entry's biggest must come to the same chips, and any other must stay below those. */
function changedChips(job: Job, totals: Totals, at: HandPosition, { story, slots }: ReplayedHand): string[] {
  const entries = job.tables[at.table]!;
  return [...new Set(entries)].flatMap((entry) => {
    const now = story?.seats.flatMap(({ chips }, seat) => (entries[slots[seat]!] === entry ? (chips ?? []) : [])) ?? [];
    const bot = `bot "${job.entries[entry]!.name}"`;
    const { wins, losses } = extremesOf(totals, rowOf(at.table, entries, entries.indexOf(entry)));
    const lost = [...wins, ...losses].find(
      ({ round, hand, rotation, chips }) =>
        round === at.round && hand === at.hand && rotation === at.rotation && !now.includes(chips),
    );
    if (lost) return `${bot} ${lost.chips > 0 ? "won" : "lost"} ${Math.abs(lost.chips)} chips in it then`;
    const beyond = now.find((chips) => chips > (wins[0]?.chips ?? 0) || chips < (losses[0]?.chips ?? 0));
    return beyond === undefined
      ? []
      : `${bot} never ${beyond > 0 ? "won" : "lost"} as many as ${Math.abs(beyond)} chips in a hand at this table`;
  });
}

/** The timeline holds the score of each block of rounds. A block that is quick to play is played again. */
export async function changedBlock(
  { job, manifest }: StoredRun,
  state: RunState,
  dispatcher: Dispatcher,
  totals: Totals,
  at: Pick<HandPosition, "round" | "table">,
): Promise<string[]> {
  const { width, blocks } = totals.timeline;
  const index = Math.floor(at.round / width);
  const block = blocks.get(index)!;
  const hands = (totals.hands[at.table]! * block.rounds) / totals.rounds;
  if ((hands * state.seconds * manifest.workers) / handsPlayed(state) > MOST_SECONDS) return [];
  const isShort = totals !== state.totals;
  const from = isShort ? at.round : Math.max(index * width, state.from);
  const deals = isShort ? state.short!.deals : job.terms.dealsPerMatch;
  const plan = { name: PLAY, input: null, from, to: from + block.rounds, tables: [at.table], deals };
  const again = blocksOf((await dispatcher.once(plan)).value.totals.timeline);
  const isSame = block.sums.every(
    (sum, cell) =>
      Math.floor(cell / job.terms.seats) % job.tables.length !== at.table ||
      sum === again.reduce((total, { sums }) => total + sums[cell]!, 0),
  );
  return isSame
    ? []
    : [
        `${block.rounds === 1 ? "its match no longer gives" : `the ${block.rounds} matches around it no longer give`} the stored result`,
      ];
}

/** Whether two lists of moves are the same as far as both go. */
function agree(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}

/** What shows, with no further play, that a hand is not what it was in the run. A `viewer` is told of no other bot's messages. */
export function changesInHand(
  { job, state }: StoredRun,
  at: HandPosition,
  replayed: ReplayedHand,
  viewer?: string,
): string[] {
  if (!state) return [];
  const isHere = ({ round, table }: Pick<HandPosition, "round" | "table">): boolean =>
    round === at.round && table === at.table;
  const faults = [...state.botLog.firstFaults, ...(state.stoppedBy ? [state.stoppedBy] : [])]
    .filter(({ call }) => call && isHere(call) && call.rotation === at.rotation && Math.max(call.hand, 0) === at.hand)
    .filter(({ call }) => !replayed.remarks.some((remark) => remark.kind === "fault" && sameCall(remark.call, call!)))
    .map(({ entry, message }) => {
      const { name } = job.entries[entry]!;
      return `bot "${name}" faulted in it then, and does not now${name === (viewer ?? name) ? `: it ${message}` : ""}`;
    });

  const isOnRecord = state.passed.every(
    (sample) => !isHere(sample) || sample.rotation !== at.rotation || agree(sample.moves, replayed.moves),
  );
  const totals = totalsWith(state, at);
  const counts = totals !== null && tablesInPlay(state.botLog, job).includes(at.table);
  return [
    ...faults,
    ...(isOnRecord ? [] : ["the actions up to its end are not those that the run recorded"]),
    ...(counts && replayed.stoppedBy ? ["play stops at a fault that the run did not meet"] : []),
    ...(counts && !replayed.stoppedBy ? changedChips(job, totals, at, replayed) : []),
  ];
}

/** What shows that play has changed at a hand's table, though perhaps not in that very hand. */
export async function changesAround(
  run: StoredRun,
  dispatcher: Dispatcher,
  at: HandPosition,
  { moves }: ReplayedHand,
): Promise<string[]> {
  const { job, state } = run;
  if (!state || !tablesInPlay(state.botLog, job).includes(at.table)) return [];
  const totals = totalsWith(state, at);
  const bots = await changedBots(dispatcher, state, [at.table]);
  if (bots.length > 0 || totals === null) return bots;
  // The hand was played in its rotation alone, and the run played it among the others.
  const { round, table, rotation, hand } = at;
  const record = (): Task["record"] => ({ tables: [table], samples: [] });
  const plan = { name: UNSCORED, input: null, from: round, to: round + 1, tables: [table], deals: hand + 1 };
  const whole = (await dispatcher.once({ ...plan, record })).recorded[0]?.moves[rotation] ?? "";
  return agree(whole, moves)
    ? changedBlock(run, state, dispatcher, totals, at)
    : ["its bots play it differently each time"];
}
