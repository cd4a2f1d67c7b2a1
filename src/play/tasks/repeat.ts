import type { Player } from "../../bot/contract.js";
import type { Fault } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Fixture, Match } from "../../match/match.js";
import { letterCodeAt, Recorder, type Sample } from "../../match/record.js";
import { rotationsOf } from "../../match/terms.js";
import { botForTrial } from "../../pool/job.js";
import type { FaultReport, Task } from "../../pool/task.js";
import { KEPT, type Replay } from "../samples.js";
import type { TaskContext, Track } from "./context.js";
import { idleMatch } from "./play.js";

/** How much is asked. */
export interface Amounts {
  /** For all entries together. Each is asked for at least `leastCalls` decisions all the same. */
  readonly mostMs: number;
  readonly leastCalls: number;
  /** By entry, for those that are too slow to be asked enough in turn: so many decisions, from many samples at once. */
  readonly atOnce?: ReadonlyMap<number, number>;
  /** Whether there is time to ask everything, so that no entry needs a share of its own. */
  readonly isQuick?: boolean;
}

interface Asking extends Amounts {
  readonly entries: readonly number[];
  /** No entry has two from one round, so none is shown a deal twice. */
  readonly replays: readonly Replay[];
}

/** An entry did not do as a sample says. */
export interface Failure {
  readonly entry: number;
  /** How many decisions had been asked for by then. */
  readonly calls: number;
  /** If it faulted there, or did not load. */
  readonly fault: FaultReport | null;
}

/** News that an entry asked for a file of the project, in its trial, that is not among its parts. */
export type Lack = readonly [entry: number, file: string];

export interface Answers {
  /** A few of the samples that came out the same, as far as they were asked. */
  readonly passed: Sample[];
  readonly failures: Failure[];
}

/** The asking of some entries, which goes on until it has both its calls and its time. */
interface Exam extends Answers {
  readonly task: Task<Asking>;
  readonly replays: readonly Replay[];
  readonly instances: Map<number, LoadedBot>;
  readonly leastCalls: number;
  readonly deadline: number;
  calls: number;
}

/** Samples that are asked at once get about this many decisions each, which is a few whole hands. */
const CALLS_FOR_A_SAMPLE = 10;
const FOLD = "f".charCodeAt(0);
const CALL = "c".charCodeAt(0);

/** Asks a fresh instance of each entry about its samples. The other seats do as they did, so no other bot is asked. */
export default async function repeat(context: TaskContext, task: Task<Asking>): Promise<Answers> {
  const { job, bots } = context;
  const { entries, mostMs, leastCalls, atOnce, isQuick } = task.input;
  // If they fill the only table, one replay asks them all, and the code that V8 has compiled for play will do for it.
  const isWhole = isQuick && job.tables.length === 1 && entries.length === job.terms.seats;
  const answers: Answers = { passed: [], failures: [] };
  for (const group of isWhole ? [entries] : entries.map((entry) => [entry])) {
    const instances = new Map<number, LoadedBot>();
    try {
      for (const entry of group) {
        const opened = task.partsOnly?.get(entry);
        const onLack = (file: string): void => context.tell([entry, file] satisfies Lack);
        await bots.load([entry], instances, opened && { bot: botForTrial(job.entries[entry]!.bot, opened), onLack });
        // It and the followers each keep to one call site, so that V8 does not compile the loop anew for each entry.
        if (!isWhole) instances.set(entry, { ...instances.get(entry)!, codeNumber: 0 });
      }
      const wanted = atOnce?.get(group[0]!);
      const replays = task.input.replays
        .filter(({ table, slots }) => slots.some((slot) => instances.has(job.tables[table]![slot]!)))
        .slice(0, wanted && Math.ceil(wanted / CALLS_FOR_A_SAMPLE));
      const deadline = wanted ? 0 : performance.now() + (mostMs * group.length) / entries.length;
      const exam = { ...answers, task, replays, instances, leastCalls: wanted ?? leastCalls, deadline, calls: 0 };
      const open = (): Track => new Examiner(context, exam, isWhole ? idleMatch(context) : undefined);
      await context.play({ ...task, alone: task.alone || !wanted }, replays.length, open);
    } finally {
      for (const instance of instances.values()) instance.close?.();
    }
  }
  return answers;
}

/** Plays one replay at a time, and holds each hand against it. It is also the player in each seat that is not asked. */
class Examiner implements Track, Player {
  readonly match: Match;
  private readonly recorder: Recorder;
  /** The present replay, as far as it is asked, and how many of its moves have come out the same. */
  private replay!: Replay;
  private agreed = 0;
  /** The first fault in the present hand. */
  private fault: Fault | null = null;

  private readonly isAsked = (slot: number): boolean => this.replay.slots.includes(slot);

  constructor(
    private readonly context: TaskContext,
    private readonly exam: Exam,
    match: Match | undefined,
  ) {
    this.match = match ?? context.makeMatch({ onHand() {}, onFault: (fault) => void (this.fault ??= fault) });
    this.recorder = new Recorder(rotationsOf(context.job.terms), context.job.terms.seats);
    this.recorder.onHand = () => this.compare();
  }

  begin(index: number): Fixture {
    const { task, replays, instances, failures } = this.exam;
    const { round, table, fresh, rotation, slots, moves } = replays[index]!;
    const entries = this.context.job.tables[table]!;
    const isIn = (entry: number): boolean => instances.has(entry) && !failures.some((each) => each.entry === entry);
    const asked = this.isEnough() ? [] : slots.filter((slot) => isIn(entries[slot]!));
    this.replay = { round, table, fresh, rotation, slots: asked, moves: asked.length > 0 ? moves : "" };
    this.agreed = 0;
    const follower: LoadedBot = { codeNumber: 1, makePlayer: () => this };
    const loadedBots = entries.map((entry, slot) => (asked.includes(slot) ? instances.get(entry)! : follower));
    const fixture = this.context.fixture(task, round, table);
    // A fault is for the run itself to report, in its proper order.
    return { ...fixture, loadedBots, fresh, only: rotation, recorder: this.recorder, onFault: "fold" };
  }

  end(index: number): void {
    if (index >= KEPT.rounds || this.agreed === 0) return;
    const { slots, moves, ...place } = this.replay;
    for (const slot of slots) this.exam.passed.push({ ...place, slot, moves: moves.slice(0, this.agreed) });
  }

  /** Answers for the other seats, which fold past the sample's end. */
  act(): "fold" | "call" | "raise" {
    const code = this.replay.moves.charCodeAt(this.agreed + this.match.hand.history.length) || FOLD;
    return code === CALL ? "call" : code === FOLD ? "fold" : "raise";
  }

  private compare(): void {
    const { match, agreed: from } = this;
    const { moves } = this.replay;
    const { history } = match.hand;
    const length = Math.min(history.length, moves.length - from);
    let step = 0;
    while (step < length && letterCodeAt(history, step) === moves.charCodeAt(from + step)) step++;
    this.agreed = from + step;
    const isOver = step < length || this.agreed === moves.length;
    // Counting and the clock cost more than a quick bot's hand. The followers' calls count for nobody.
    const isLookedAt = isOver || this.exam.task.input.isQuick !== true;
    if (isLookedAt) this.exam.calls += this.context.bots.countCalls(match, this.isAsked);
    if (step < length) this.fail(match.slots[history.seatAt(step)]!);
    if (isOver || (isLookedAt && this.isEnough())) match.halt();
    this.fault = null;
  }

  private isEnough(): boolean {
    return this.exam.calls >= this.exam.leastCalls && performance.now() >= this.exam.deadline;
  }

  private fail(actor: number): void {
    const { job, bots } = this.context;
    const { table, slots } = this.replay;
    const { failures, calls } = this.exam;
    const entry = job.tables[table]![slots.includes(actor) ? actor : slots[0]!]!;
    if (!failures.some((each) => each.entry === entry))
      failures.push({ entry, calls, fault: this.fault && bots.report(this.fault) });
    this.agreed = 0;
  }
}
