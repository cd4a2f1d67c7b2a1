import { describeThrown, isOutage, Outage, sketch } from "../base/errors.js";
import type { Objection, Table } from "../bot/contract.js";
import { Breakdown, CallCell, type Fault, WordedFault } from "../bot/fault.js";
import { MAX_SEATS } from "../game/seats.js";
import { withoutKeys } from "../hosts/credentials.js";
import { type ChildNews, type HostedEntry, LoadFailure } from "../hosts/hosted.js";
import { hostOf, loadBot } from "../hosts/host.js";
import { locate, stackOf } from "../hosts/locate.js";
import { withFixedMathRandom } from "../hosts/globals.js";
import type { LoadedBot } from "../match/chair.js";
import type { Match } from "../match/match.js";
import { withStandIns, withSubstitute } from "../match/stand-in.js";
import { isFreezeout, type Terms } from "../match/terms.js";
import { limited, limitOf, Permits, permitsOf, shareOf } from "./concurrency.js";
import type { Job } from "./job.js";
import { Cut, type FaultReport, type Task, type Use } from "./task.js";

/** The bots of one thread: it loads them, holds them to their `concurrency`, and counts their calls. */
export class LoadedBots {
  /** How many faults a substitute has stood in for, on this thread. */
  substitutions = 0;
  /** By entry, what its `checkTable` warned of. */
  readonly warnings: Record<number, string> = {};
  /** The first instance of each entry, then its second, and so on: see {@link loadTables}. */
  private readonly instances = Array.from({ length: MAX_SEATS }, () => new Map<number, LoadedBot>());
  private readonly calls = new Map<number, [entry: number, calls: number, waitedMs: number]>();
  private readonly permits = new Map<number, Permits>();

  /** `trace` is called before each load and each call, with the current call already set, while a culprit is looked for. */
  constructor(
    readonly job: Job,
    readonly currentCall: Int32Array,
    private readonly onChild: (entry: number, news: ChildNews) => void,
    private readonly trace: (() => void) | null,
  ) {}

  /** Takes this thread's share of each entry's calls, for a task. */
  takePermits({ fresh, lane = 0, lanes = 1 }: Task): void {
    for (const entry of this.job.entries.keys()) {
      const permits = permitsOf(this.job, fresh, entry);
      if (permits !== null) this.permitsFor(entry).limit = Math.max(1, shareOf(permits, lane, lanes));
    }
  }

  /**
   * Loads the bots of some tables. A gauntlet may seat an entry twice at one table, where a global variable would show
   * each seat the other's cards. So an entry that does not repeat itself has an instance for each of its seats.
   */
  async loadTables(tables: readonly number[], fresh: readonly number[]): Promise<void> {
    const seated = tables.map((table) => this.job.tables[table]!);
    await this.load(seated.flat(), this.instances[0]!);
    for (const entries of fresh.length === 0 ? [] : seated) {
      for (const [slot, entry] of entries.entries())
        if (fresh.includes(entry)) await this.load([entry], this.instances[earlierSeats(entries, slot)]!);
    }
  }

  at(table: number, slot: number): LoadedBot {
    const entries = this.job.tables[table]!;
    return this.instances[earlierSeats(entries, slot)]!.get(entries[slot]!) ?? this.instances[0]!.get(entries[slot]!)!;
  }

  /** Loads those of these entries that are not loaded yet. A new map gives fresh instances, to be closed. */
  async load(
    entries: readonly number[],
    into: Map<number, LoadedBot>,
    instead?: Pick<HostedEntry, "bot" | "onLack">,
  ): Promise<void> {
    const faults: FaultReport[] = [];
    for (const entry of new Set(entries)) {
      if (into.has(entry)) continue;
      this.currentCall[CallCell.Loading] = entry + 1;
      this.trace?.();
      try {
        into.set(entry, await this.loadOne(entry, instead));
      } catch (error) {
        if (isOutage(error)) throw outageOf(this.job, entry, error);
        const isWorded = error instanceof LoadFailure || error instanceof Breakdown;
        const message = isWorded ? error.message : `it threw ${describeThrown(error)}`;
        const evidence = { where: this.where(entry, error), ...(isWorded && error.evidence) };
        faults.push({ entry, call: null, kind: "error", message, ...evidence });
      }
    }
    this.currentCall[CallCell.Loading] = 0;
    if (faults.length > 0) throw new Cut({ kind: "unloadable", faults });
  }

  takeUse(): Use {
    const reads = Array.from(this.instances[0]!, ([entry, bot]) => [entry, bot.takeReads?.() ?? []] as const);
    const calls = [...this.calls.values()];
    this.calls.clear();
    return { reads: reads.filter(([, files]) => files.length > 0), calls };
  }

  count(entry: number, calls: number, waitedMs = 0): void {
    const counts = this.calls.get(entry) ?? this.calls.set(entry, [entry, 0, 0]).get(entry)!;
    counts[1] += calls;
    counts[2] += waitedMs;
  }

  /** Counts the calls of a match that are not counted yet, and returns how many they are. */
  countCalls(match: Match, isCounted?: (slot: number) => boolean): number {
    return this.job.tables[match.table]!.reduce((total, entry, slot) => {
      const calls = match.takeCalls(slot) * Number(isCounted?.(slot) ?? true);
      this.count(entry, calls);
      return total + calls;
    }, 0);
  }

  /** A fault as plain data, with the place in the bot's source. */
  report({ call, kind, message, error, where, detail }: Fault): FaultReport {
    const entry = this.job.tables[call.table]![call.slot]!;
    return { entry, call, kind, message, where: where ?? this.where(entry, error), ...(detail && { detail }) };
  }

  /** The place in an entry's own source that an error came from. */
  where(entry: number, error: unknown): string | null {
    return locate(stackOf(error), this.job.entries[entry]!.bot, scriptOf(this.job, entry));
  }

  /** A new instance, with its substitute if it has one. One that refuses the job's table does not load. */
  private async loadOne(entry: number, instead: Partial<HostedEntry> | undefined): Promise<LoadedBot> {
    const { job } = this;
    const { substitute, concurrency } = job.entries[entry]!;
    const onChild = (news: ChildNews): void => this.onChild(entry, news);
    const shared = { ...job.limits, isFreezeout: isFreezeout(job.terms), onChild, onLack: instead?.onLack };
    const load = (each: number, own?: Partial<HostedEntry>): Promise<LoadedBot> =>
      withFixedMathRandom(() => loadBot({ ...job.entries[each]!, script: scriptOf(job, each), ...shared, ...own }));
    let bot = await load(entry, instead);
    if (substitute !== undefined) bot = withSubstitute(bot, await load(substitute), () => this.substitutions++);
    const { refusal, warning } = job.hasOwnTables ? {} : await objectionTo(job.terms, bot);
    if (warning !== undefined) this.warnings[entry] = warning;
    if (refusal !== undefined) {
      bot.close?.();
      throw new LoadFailure(`it refuses this table. ${refusal}`);
    }
    if (this.trace) bot = traced(bot, this.trace);
    return concurrency === null ? bot : limited(bot, this.permitsFor(entry), (ms) => this.count(entry, 0, -ms));
  }

  /** Those of the entries at a table that set `concurrency`. */
  permitsAt(table: number): Permits[] {
    const { tables, entries } = this.job;
    return tables[table]!.flatMap((entry) => (entries[entry]!.concurrency === null ? [] : this.permitsFor(entry)));
  }

  private permitsFor(entry: number): Permits {
    const key = limitOf(this.job, entry);
    if (!this.permits.has(key)) this.permits.set(key, new Permits());
    return this.permits.get(key)!;
  }
}

const MAX_OBJECTION = 1000;

/** What a bot says against the table of these terms. A check that fails is a refusal, since it has proved nothing. */
export async function objectionTo(terms: Terms, loadedBot: LoadedBot): Promise<Objection> {
  const levels = isFreezeout(terms) ? terms.levels.map(({ rules }) => rules) : [];
  const table: Table = structuredClone({ seats: terms.seats, rules: terms.rules, levels });
  const storable = (text: string | undefined): string | undefined => text && withoutKeys(text).slice(0, MAX_OBJECTION);
  try {
    const said = (await loadedBot.checkTable?.(table)) ?? {};
    if (isObjection(said)) return { refusal: storable(said.refusal), warning: storable(said.warning) };
    return {
      refusal: `Its checkTable gave ${sketch(said)}. Return nothing, { refusal: "why" } or { warning: "what" }`,
    };
  } catch (error) {
    if (isOutage(error)) throw error;
    return {
      refusal: `Its checkTable ${error instanceof WordedFault ? error.message : `threw ${describeThrown(error)}`}`,
    };
  }
}

function isObjection(said: unknown): said is Objection {
  const isText = ([key, text]: [string, unknown]): boolean =>
    text === undefined || (typeof text === "string" && (key === "refusal" || key === "warning"));
  return typeof said === "object" && Object.entries(said!).every(isText);
}

/** The same outage, with the name of the bot that met it. */
export function outageOf(job: Job, entry: number, { message }: Outage): Outage {
  return new Outage(`bot "${job.entries[entry]!.name}" cannot play now: ${withoutKeys(message)}`);
}

/** The same loaded bot, with `trace` called before each call to it. */
function traced(loadedBot: LoadedBot, trace: () => void): LoadedBot {
  const after = <T>(call: () => T): T => {
    trace();
    return call();
  };
  const inner = withStandIns(loadedBot, (player) => ({
    act: (view) => after(() => player.act(view)),
    onHandEnd: (result) => after(() => player.onHandEnd?.(result)),
  }));
  return { ...inner, makePlayer: (random) => after(() => inner.makePlayer(random)) };
}

/** The entries whose code is one script on a thread: all that are the same module. */
function sharersOf({ entries }: Job, entry: number): number[] {
  const { bot } = entries[entry]!;
  return entries.flatMap((other, index) => (index === entry || hostOf(bot).sharesCode?.(bot, other.bot) ? index : []));
}

function scriptOf(job: Job, entry: number): string {
  return `razz-bot-${sharersOf(job, entry)[0]}.js`;
}

/** The entry whose code a stack passes through, if it is one entry's alone. */
export function entryInStack(job: Job, stack: string): number | null {
  const found = /razz-bot-(\d+)\.js:/.exec(stack);
  return found && sharersOf(job, Number(found[1])).length === 1 ? Number(found[1]) : null;
}

/** How many of the slots before this one hold the same entry. */
function earlierSeats(entries: readonly number[], slot: number): number {
  return entries.reduce((count, entry, other) => count + Number(other < slot && entry === entries[slot]), 0);
}
