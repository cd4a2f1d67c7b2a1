import { setFlagsFromString } from "node:v8";
import { InputError } from "../../base/errors.js";
import { CallCell, type Fault, IDLE } from "../../bot/fault.js";
import { type Keys, keysOf } from "../../game/keys.js";
import { isSandboxed } from "../../hosts/packed.js";
import { ABSENT, type LoadedBot } from "../../match/chair.js";
import { kindOf } from "../../match/kind.js";
import type { Fixture, Match, MatchListener } from "../../match/match.js";
import type { RecordedMatch } from "../../match/record.js";
import type { Terms } from "../../match/terms.js";
import { hasFreshCards, type Job } from "../../pool/job.js";
import type { LoadedBots } from "../../pool/loaded-bots.js";
import { Recording } from "./recording.js";
import { Cut, type Done, MAX_MATCHES, type Task } from "../../pool/task.js";

/** The default export of a task's module. What it returns must be plain data. */
export type Work<Input> = (context: TaskContext, task: Task<Input>) => Promise<unknown>;

/** Plays matches one after another, out of those that {@link TaskContext.play} hands round. */
export interface Track {
  readonly match: Match;
  /** Gets ready for the match with this index, and says which it is. */
  begin(index: number): Fixture;
  /** That match is over, with no fault that stopped it. */
  end?(index: number): void;
}

/** Sits in every seat of a match that is played from its record. */
const NOBODY: LoadedBot = { makePlayer: () => ABSENT };

/** What a thread gives its tasks: the job, its bots, and the means to play matches under the watchdog's eye. */
export class TaskContext {
  readonly job: Job;
  readonly keys: Keys;
  readonly currentCall: Int32Array;
  private readonly firstBytes = process.memoryUsage.rss();
  private recording!: Recording;
  /** Of the present task: see `Done`. */
  private paused = false;
  private joined = false;
  private readonly matches = new WeakMap<MatchListener, Match>();

  /** `tell` sends plain data to whoever asked for the present task, at once. */
  constructor(
    readonly bots: LoadedBots,
    readonly tell: (news: unknown) => void = () => {},
  ) {
    this.job = bots.job;
    this.keys = keysOf(bots.job.terms.seed);
    this.currentCall = bots.currentCall;
  }

  /** Loads the bots that a task needs, and does its work. */
  async perform<Input>(task: Task<Input>, work: Work<Input>): Promise<Done> {
    const { bots } = this;
    this.paused = this.joined = false;
    this.recording = new Recording(bots, task, this.tell);
    bots.takePermits(task);
    const played = task.tables.filter((table) => this.needsBots(task, table));
    await bots.loadTables(played, task.fresh);
    const began = now();
    const value = await work(this, task).catch((error: unknown) => {
      // A baseline that faults for want of a file that its commit lacks is refused for that.
      if (error instanceof Cut && this.job.entries.some(({ bot }) => bot.checkout)) bots.takeUse();
      throw error;
    });
    const ms = now() - began;
    const grownBytes = process.memoryUsage.rss() - this.firstBytes;
    const measures = { ms, paused: this.paused, joined: this.joined, grownBytes, samples: new Map() };
    return { kind: "done", value, warnings: bots.warnings, ...measures, ...bots.takeUse(), ...this.recording.finish() };
  }

  /** The match of a task at one round and table. */
  fixture(task: Task, round: number, table: number): Fixture {
    const { deals, stored } = task;
    const fresh = hasFreshCards(this.job, task.fresh, table);
    const script = this.recording.scriptOf(round, table);
    const loadedBots = this.job.tables[table]!.map((_, slot) =>
      isWhole(task, script) ? NOBODY : this.bots.at(table, slot),
    );
    const deck = this.job.reused?.decks?.[table];
    return { round, table, loadedBots, deals, stored, fresh, deck, script, recorder: undefined, only: undefined };
  }

  makeMatch(listener: MatchListener, terms: Terms = this.job.terms): Match {
    return new (kindOf(terms).Match)(terms, this.keys, listener, this.currentCall);
  }

  /** The same match for a listener each time. */
  matchOf(listener: MatchListener): Match {
    return this.matches.get(listener) ?? this.matches.set(listener, this.makeMatch(listener)).get(listener)!;
  }

  /**
   * Plays `count` matches in order. One track does them all unless a bot keeps it waiting: then more tracks are opened,
   * so that bots can answer many views at once. A fault that stops a match ends the task, with the earliest such fault.
   */
  async play(task: Task, count: number, openTrack: () => Track): Promise<void> {
    const { currentCall, recording } = this;
    let next = 0;
    let end = count;
    let earliest: Fault | undefined;
    const oneAtATime = new Set(task.tables.filter((table) => this.playsOneAtATime(task, table)));
    /** Resolves when the last match that was begun at one of those tables is over. */
    let lastOfThem: Promise<void> | undefined;
    // Each sandboxed player has a memory budget of its own, so many matches of them would outgrow the worker's.
    const hasSandbox = task.tables.some((table) =>
      this.job.tables[table]!.some((entry) => isSandboxed(this.job.entries[entry]!.bot)),
    );
    const alone = task.alone || hasSandbox || (oneAtATime.size > 0 && oneAtATime.size === task.tables.length);
    let onPause: (() => void) | undefined;
    const firstPause = new Promise<void>((resolve) => (onPause = resolve));
    const runTrack = async (track: Track): Promise<void> => {
      const { match } = track;
      currentCall[CallCell.Matches]!++;
      while (next < end) {
        const index = next++;
        const fixture = track.begin(index);
        const isReplayed = fixture.loadedBots[0] === NOBODY;
        if (fixture.script && !fixture.fresh && fixture.script.deals !== fixture.deals && !isReplayed)
          this.joined = true;
        let letNextBegin: (() => void) | undefined;
        if (!alone && oneAtATime.has(fixture.table)) {
          const before = lastOfThem;
          lastOfThem = new Promise((resolve) => (letNextBegin = resolve));
          await before;
        }
        const endRecord = recording.begin(match, fixture);
        for (let waiting = match.advance(); waiting !== null; waiting = match.advance()) {
          // An `async` bot that waits for nothing has answered after one turn of the promise queue.
          if (!this.paused) await SETTLED;
          if (match.isAnswered) continue;
          // To resolve a promise again costs a call into Node.
          onPause?.();
          onPause = undefined;
          this.paused = true;
          const entry = this.job.tables[match.table]![currentCall[CallCell.Step]! & 7]!;
          const since = performance.now();
          await waiting;
          this.bots.count(entry, 0, performance.now() - since);
          if (index > end) match.halt();
        }
        if (this.bots.countCalls(match) > 0 && isReplayed)
          throw new InputError("the run's record ends before this hand does");
        endRecord?.(match.fault === null && index < end ? fixture.deals : 0);
        if (match.brokeDown) throw new Cut({ kind: "breakdown", fault: this.bots.report(match.fault!) });
        letNextBegin?.();
        if (index > end) break;
        if (match.fault === null) track.end?.(index);
        else [end, earliest] = [index, match.fault];
      }
    };
    const tracks: Promise<void>[] = [];
    // A track runs at once, and comes back here only when it has to wait or when nothing is left.
    if (count > 0) tracks.push(runTrack(openTrack()));
    await Promise.race([firstPause, tracks[0]]);
    while (next < end && tracks.length < (alone ? 1 : MAX_MATCHES)) tracks.push(runTrack(openTrack()));
    await Promise.all(tracks);
    currentCall[CallCell.Step] = IDLE;
    currentCall[CallCell.Matches] = 0;
    if (earliest) throw new Cut({ kind: "fault", fault: this.bots.report(earliest) });
  }

  /** Whether any match of a table is not known to its end. A task of no rounds is there to load bots. */
  private needsBots(task: Task, table: number): boolean {
    for (let round = task.from; round < task.to; round++)
      if (!isWhole(task, this.recording.scriptOf(round, table))) return true;
    return task.from === task.to;
  }

  /** A bot that does not repeat itself may keep a note of the present hand in a variable that all of its matches share. */
  private playsOneAtATime({ fresh }: Task, table: number): boolean {
    const { tables, entries } = this.job;
    return tables[table]!.some((entry) => fresh.includes(entry) && entries[entry]!.concurrency === null);
  }

  /** Plays every match of a task, round by round and table by table. `open` is called once for each track. */
  playRounds<Listener extends MatchListener>(
    task: Task,
    open: () => Listener,
    begin?: (listener: Listener, fixture: Fixture, index: number) => void,
    end?: (listener: Listener, match: Match, index: number) => void,
  ): Promise<void> {
    const { from, to, tables } = task;
    return this.play(task, (to - from) * tables.length, () => {
      const listener = open();
      const match = this.matchOf(listener);
      pinIfWorthIt(match);
      return {
        match,
        begin: (index) => {
          const fixture = this.fixture(task, from + Math.floor(index / tables.length), tables[index % tables.length]!);
          begin?.(listener, fixture, index);
          return fixture;
        },
        end: (index) => end?.(listener, match, index),
      };
    });
  }
}

function isWhole({ deals, fromRecord = false }: Task, script: RecordedMatch | undefined): boolean {
  return script !== undefined && (fromRecord || script.deals === deals);
}

const SETTLED = Promise.resolve();
/** A bot may replace the clock. */
const now = performance.now.bind(performance);

/** Compiling a pinned match takes V8 a tenth of a second or more, which only a long run of hands wins back. */
const ENOUGH_HANDS = 100_000;

/**
 * They let V8 compile a whole hand, bots and all, as one piece: its usual budget runs out half-way. They hold for the
 * whole process, and come late, since they make warming up slower, and with them a new thread takes twice as long to boot.
 */
const INLINING = ["size=1000", "size-cumulative=40000", "size-absolute=40000"];

/** Pins a match that is being kept from task to task, once it has played enough. */
function pinIfWorthIt(match: Match): void {
  if (match.serial < ENOUGH_HANDS || !match.pin()) return;
  for (const limit of INLINING) setFlagsFromString(`--max-inlined-bytecode-${limit}`);
}
