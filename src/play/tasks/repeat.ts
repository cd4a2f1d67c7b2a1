import type { Player } from "../../bot/contract.js";
import type { Fault } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Fixture, Match } from "../../match/match.js";
import { letterCodeAt, Recorder, type Sample } from "../../match/record.js";
import { rotationsOf } from "../../match/terms.js";
import { botForTrial } from "../../pool/job.js";
import type { FaultReport, Task } from "../../pool/task.js";
import { entryAsked, fewOf, samplesFor } from "../samples.js";
import type { TaskContext, Track } from "./context.js";
import { idleMatch } from "./play.js";

export interface Asking {
  /** No entry has two from one round, so none is shown a deal twice. */
  readonly samples: readonly Sample[];
  /** For all entries together. Each is asked for at least `leastCalls` decisions all the same. */
  readonly mostMs: number;
  readonly leastCalls: number;
  /** By entry, for those that are too slow to be asked enough in turn: so many decisions, from many samples at once. */
  readonly atOnce?: ReadonlyMap<number, number>;
  /** Whether there is time to ask everything, so that no entry needs a share of its own. */
  readonly isQuick?: boolean;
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

/** Samples that are asked at once get about this many decisions each, which is a few whole hands. */
const CALLS_FOR_A_SAMPLE = 10;
const FOLD = "f".charCodeAt(0);
const CALL = "c".charCodeAt(0);

/** Asks a fresh instance of each entry about its samples. The other seats do as they did, so no other bot is asked. */
export default async function repeat(context: TaskContext, task: Task<Asking>): Promise<Answers> {
  const { job, bots } = context;
  const { samples, mostMs, leastCalls, atOnce, isQuick } = task.input;
  const entries = [...new Set(samples.map((sample) => entryAsked(job, sample)))];
  // If they fill the only table, one replay asks them all, and the code that V8 has compiled for play will do for it.
  const isWhole = isQuick && job.tables.length === 1 && entries.length === job.terms.seats;
  const answers: Answers = { passed: [], failures: [] };
  for (const group of isWhole ? [entries] : entries.map((entry) => [entry])) {
    const instances = new Map<number, LoadedBot>();
    const wanted = atOnce?.get(group[0]!);
    const own = samplesFor(job, samples, (entry) => group.includes(entry));
    const replays = replaysOf(own).slice(0, wanted && Math.ceil(wanted / CALLS_FOR_A_SAMPLE));
    try {
      for (const entry of group) {
        const opened = task.partsOnly?.get(entry);
        const onLack = (file: string): void => context.tell([entry, file] satisfies Lack);
        await bots.load([entry], instances, opened && { bot: botForTrial(job.entries[entry]!.bot, opened), onLack });
        // It and the followers each keep to one call site, so that V8 does not compile the loop anew for each entry.
        if (!isWhole) instances.set(entry, { ...instances.get(entry)!, codeNumber: 0 });
      }
      const budget = new Budget(wanted ?? leastCalls, wanted ? 0 : (mostMs * group.length) / entries.length);
      const exam = { task, replays, instances, budget, answers };
      const alone = task.alone || !wanted;
      await context.play({ ...task, alone }, replays.length, () => new Examiner(context, exam, isWhole));
    } finally {
      for (const instance of instances.values()) instance.close?.();
    }
  }
  return { ...answers, passed: fewOf(job, answers.passed) };
}

/** Samples in groups that differ only in the slot that they ask. */
function replaysOf(samples: readonly Sample[]): Sample[][] {
  const replays = new Map<string, Sample[]>();
  for (const sample of samples) {
    const key = [sample.round, sample.table, sample.rotation, sample.moves.length].join();
    replays.set(key, [...(replays.get(key) ?? []), sample]);
  }
  return [...replays.values()];
}

/** How much is asked: at least so many calls, and then until the time is up. */
class Budget {
  calls = 0;
  private readonly deadline: number;
  private questions = 0;
  private nextLook = 0;
  private wasLate: boolean;

  constructor(
    private readonly leastCalls: number,
    ms: number,
  ) {
    this.deadline = performance.now() + ms;
    this.wasLate = ms <= 0;
  }

  /** The clock costs more than a quick bot's hand, so it is read each time that this has been asked a sixteenth more often. */
  isLate(): boolean {
    if (this.questions++ < this.nextLook) return this.wasLate;
    this.nextLook = this.questions + (this.questions >> 4);
    return (this.wasLate = performance.now() >= this.deadline);
  }

  get isSpent(): boolean {
    return this.wasLate && this.calls >= this.leastCalls;
  }
}

interface Exam {
  readonly task: Task;
  readonly replays: readonly Sample[][];
  readonly instances: ReadonlyMap<number, LoadedBot>;
  readonly budget: Budget;
  readonly answers: Answers;
}

/** Plays one replay at a time, and holds each hand against it. It is also the player in each seat that is not asked. */
class Examiner implements Track, Player {
  readonly match: Match;
  private readonly recorder: Recorder;
  /** The samples of the present replay that are asked, their moves, and how many of those have come out the same. */
  private asked: Sample[] = [];
  private moves = "";
  private agreed = 0;
  /** The first fault in the present hand. */
  private fault: Fault | null = null;

  constructor(
    private readonly context: TaskContext,
    private readonly exam: Exam,
    isWhole: boolean | undefined,
  ) {
    const { terms } = context.job;
    const listener = { onHand() {}, onFault: (fault: Fault) => void (this.fault ??= fault) };
    this.match = (isWhole && idleMatch(context)) || context.makeMatch(listener);
    this.recorder = new Recorder(rotationsOf(terms), terms.seats);
    this.recorder.onHand = () => this.compare();
  }

  begin(index: number): Fixture {
    const { task, replays, instances, budget, answers } = this.exam;
    const { round, table, fresh, rotation, moves } = replays[index]![0]!;
    const entries = this.context.job.tables[table]!;
    const hasFailed = ({ slot }: Sample): boolean => answers.failures.some(({ entry }) => entry === entries[slot]);
    this.asked = budget.isSpent ? [] : replays[index]!.filter((sample) => !hasFailed(sample));
    Object.assign(this, { moves: this.asked.length > 0 ? moves : "", agreed: 0, fault: null });
    const follower: LoadedBot = { codeNumber: 1, makePlayer: () => this };
    const loadedBots = entries.map((entry, slot) =>
      this.asked.some((sample) => sample.slot === slot) ? instances.get(entry)! : follower,
    );
    // A fault is for the run itself to report, in its proper order.
    const own = { loadedBots, fresh, only: rotation, recorder: this.recorder, onFault: "fold" } as const;
    return { ...this.context.fixture(task, round, table), ...own };
  }

  end(): void {
    const moves = this.moves.slice(0, this.agreed);
    if (moves !== "") this.exam.answers.passed.push(...this.asked.map((sample) => ({ ...sample, moves })));
  }

  /** Answers for the other seats, which fold past the sample's end. */
  act(): "fold" | "call" | "raise" {
    const at = this.agreed + this.match.hand.history.length;
    const code = at < this.moves.length ? this.moves.charCodeAt(at) : FOLD;
    return code === CALL ? "call" : code === FOLD ? "fold" : "raise";
  }

  private compare(): void {
    const { match, moves, agreed: from, exam } = this;
    const { history } = match.hand;
    const length = Math.min(history.length, moves.length - from);
    let step = 0;
    while (step < length && letterCodeAt(history, step) === moves.charCodeAt(from + step)) step++;
    this.agreed = from + step;
    const isOver = step < length || this.agreed === moves.length;
    if (isOver || exam.budget.isLate()) this.countCalls();
    if (step < length) this.fail(match.slots[history.seatAt(step)]!);
    if (isOver || exam.budget.isSpent) match.halt();
    this.fault = null;
  }

  /** The followers' calls count for nobody. */
  private countCalls(): void {
    for (const [slot, entry] of this.context.job.tables[this.match.table]!.entries()) {
      const calls = this.match.takeCalls(slot);
      if (!this.asked.some((sample) => sample.slot === slot)) continue;
      this.exam.budget.calls += calls;
      this.context.bots.count(entry, calls);
    }
  }

  private fail(slot: number): void {
    const { job, bots } = this.context;
    const entry = entryAsked(job, this.asked.find((sample) => sample.slot === slot) ?? this.asked[0]!);
    const { answers, budget } = this.exam;
    if (answers.failures.some((failure) => failure.entry === entry)) return;
    answers.failures.push({ entry, calls: budget.calls, fault: this.fault && bots.report(this.fault) });
    this.agreed = 0;
  }
}
