import type { Player } from "../../bot/contract.js";
import type { Fault } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Fixture, Match } from "../../match/match.js";
import { letterCodeAt, type Sample } from "../../match/record.js";
import { botForTrial } from "../../pool/job.js";
import type { FaultReport, Task } from "../../pool/task.js";
import { entryAsked, fewOf } from "../samples.js";
import type { TaskContext } from "./context.js";

export interface Asking {
  /** No entry has two from one round, so none is shown a deal twice. */
  readonly samples: readonly Sample[];
  /** For all entries together. Each is asked for at least `leastCalls` decisions all the same. */
  readonly mostMs: number;
  readonly leastCalls: number;
  /** By entry, for those that are too slow to be asked enough in turn: so many decisions, from many samples at once. */
  readonly atOnce?: ReadonlyMap<number, number>;
}

/** An entry did not do as a sample says. */
export interface Failure {
  readonly entry: number;
  /** How many decisions it had been asked for by then. */
  readonly calls: number;
  /** If it faulted there, or did not load. */
  readonly fault: FaultReport | null;
}

/** News that an entry asked for a file of the project, in its trial, that is not among its parts. */
export interface Lack {
  readonly entry: number;
  readonly lacked: string;
}

export interface Answers {
  /** A few of the samples that came out the same, as far as they were asked. */
  readonly passed: readonly Sample[];
  readonly failures: readonly Failure[];
}

/** Samples that are asked at once get about this many decisions each, which is a few whole hands. */
const CALLS_FOR_A_SAMPLE = 10;
const FOLD = "f".charCodeAt(0);
const CALL = "c".charCodeAt(0);

/** Asks a fresh instance of each entry about its samples. The other seats do as they did, so no other bot is asked. */
export default async function repeat(context: TaskContext, task: Task<Asking>): Promise<Answers> {
  const { job, bots } = context;
  const { samples, mostMs, leastCalls, atOnce } = task.input;
  const entries = new Set(samples.map((sample) => entryAsked(job, sample)));
  const passed: Sample[] = [];
  const failures: Failure[] = [];
  for (const entry of entries) {
    const loaded = new Map<number, LoadedBot>();
    const opened = task.partsOnly?.get(entry);
    const onLack = (lacked: string): void => context.tell({ entry, lacked } satisfies Lack);
    await bots.load([entry], loaded, opened && { bot: botForTrial(job.entries[entry]!.bot, opened), onLack });
    const instance = { ...loaded.get(entry)!, codeNumber: 0 };
    const wanted = atOnce?.get(entry);
    const own = samples
      .filter((sample) => entryAsked(job, sample) === entry)
      .slice(0, wanted && Math.ceil(wanted / CALLS_FOR_A_SAMPLE));
    const budget = new Budget(wanted ?? leastCalls, wanted ? 0 : mostMs / entries.size);
    const played = context.play({ ...task, alone: task.alone || !wanted }, own.length, () => {
      const examiner = new Examiner(context, instance, budget);
      return {
        match: examiner.match,
        begin: (index) => examiner.begin(task, own[index]!),
        end(index) {
          const { agreed, differs, fault } = examiner;
          if (!differs && agreed > 0) passed.push({ ...own[index]!, moves: own[index]!.moves.slice(0, agreed) });
          if (!differs || failures.at(-1)?.entry === entry) return;
          failures.push({ entry, calls: budget.calls, fault: fault && bots.report(fault) });
          budget.end();
        },
      };
    });
    await played.finally(() => {
      bots.count(entry, budget.calls);
      instance.close?.();
    });
  }
  return { passed: fewOf(job, passed), failures };
}

/** How much of an entry is asked: at least so many calls, and then until its time is up. */
class Budget {
  calls = 0;
  private readonly deadline: number;
  private isLate: boolean;
  /** The clock costs more than a quick bot's hand, so it is read each time that the calls have grown by a sixteenth. */
  private nextLook = 0;

  constructor(
    private leastCalls: number,
    ms: number,
  ) {
    this.deadline = performance.now() + ms;
    this.isLate = ms <= 0;
  }

  get isSpent(): boolean {
    if (this.calls >= this.nextLook) {
      this.nextLook = this.calls + (this.calls >> 4);
      this.isLate ||= performance.now() >= this.deadline;
    }
    return this.isLate && this.calls >= this.leastCalls;
  }

  end(): void {
    this.isLate = true;
    this.leastCalls = 0;
  }
}

/** Plays one sample at a time, and holds each hand against it. */
class Examiner implements Player {
  readonly match: Match;
  /** How many of the sample's moves have come out the same, and whether the next one did not. */
  agreed = 0;
  differs = false;
  /** The bot's first fault in the present hand. */
  fault: Fault | null = null;
  private moves = "";
  private slot = 0;
  /** It keeps to a call site of its own in every slot, so that V8 does not compile the loop anew for each entry. */
  private readonly follower: LoadedBot = { codeNumber: 1, makePlayer: () => this };

  constructor(
    private readonly context: TaskContext,
    private readonly instance: LoadedBot,
    private readonly budget: Budget,
  ) {
    // A fault is played as a fold, and is for the run itself to report, in its proper order.
    this.match = context.makeMatch(this, { ...context.job.terms, onFault: "fold" });
  }

  begin(task: Task, { round, table, fresh, rotation, slot, moves }: Sample): Fixture {
    Object.assign(this, { moves: this.budget.isSpent ? "" : moves, slot, agreed: 0, differs: false, fault: null });
    const fixture = this.context.fixture(task, round, table);
    const asked = this.moves === "" ? this.follower : this.instance;
    const loadedBots = fixture.loadedBots.map((_, each) => (each === slot ? asked : this.follower));
    return { ...fixture, loadedBots, fresh, only: rotation };
  }

  onFault(fault: Fault): void {
    this.fault ??= fault;
  }

  onHand(match: Match): void {
    const { moves, agreed: from } = this;
    const { history } = match.hand;
    const length = Math.min(history.length, moves.length - from);
    let step = 0;
    while (step < length && letterCodeAt(history, step) === moves.charCodeAt(from + step)) step++;
    this.agreed = from + step;
    this.differs = step < length;
    if (moves !== "") this.budget.calls += match.takeCalls(this.slot);
    for (let slot = 0; slot < match.terms.seats; slot++) match.takeCalls(slot);
    if (this.differs || this.agreed === moves.length || this.budget.isSpent) match.halt();
    else this.fault = null;
  }

  /** Answers for the other seats, which fold past the sample's end. */
  act(): "fold" | "call" | "raise" {
    const at = this.agreed + this.match.hand.history.length;
    const code = at < this.moves.length ? this.moves.charCodeAt(at) : FOLD;
    return code === CALL ? "call" : code === FOLD ? "fold" : "raise";
  }
}
