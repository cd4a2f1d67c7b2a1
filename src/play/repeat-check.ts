// Does a bot play the same when it is asked again? Matches from all through a run are recorded as they are played, and a
// fresh instance of each entry is asked about them. It never meets a deal twice, so it cannot know a hidden card.
// In the trial, that instance has the bot's parts and nothing else of the project, as in a stranger's `reproduce`.
import { resolve } from "node:path";
import { listOf } from "../base/spelling.js";
import { fileAt, isWithin, nameFrom } from "../files/paths.js";
import { withoutKeys } from "../hosts/credentials.js";
import { pathsUsedBy } from "../hosts/parts.js";
import { needsOwnProcess } from "../hosts/placement.js";
import type { Sample } from "../match/record.js";
import { ENOUGH_TO_SHARE } from "../pool/concurrency.js";
import { describeEvidence } from "../pool/errors.js";
import { isChecked, type JobEntry, openedBy } from "../pool/job.js";
import { isHandNews, type ResultOf, type TaskName } from "../pool/task.js";
import { isSlowBot, noteTrial, noteUnrepeatable, tablesInPlay } from "../standings/bot-log.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { entryAsked, fewOf, KEPT, SampledMatches, samplesFor } from "./samples.js";
import type repeatTask from "./tasks/repeat.js";
import type { Answers, Asking, Failure, Lack } from "./tasks/repeat.js";

const REPEAT: TaskName<typeof repeatTask> = "repeat";

/** Asking takes this share of the time that play has taken, or in a short run, up to this long. */
const SHARE = 0.025;
const LEAST_MS = 2000;
/** However slow a bot is, it is asked for this many decisions at the first check. */
const LEAST_CALLS = 8;
/** At the last check, a slow bot is asked for `SHARE` of its decisions; in a short run, for this share, up to so many. */
const SHORT_RUN = { share: 0.15, calls: 200 };
/** Checks come during play too, so that little is played in vain: after this long, and then ever more rarely. */
const FIRST_CHECK_MS = 3000;

/** For each entry that is asked about the few samples that a checkpoint keeps. */
const SAMPLE_MS = 500;

export interface CheckOptions {
  /** The only slot whose bot is asked, where the other seats are not played by the table's entries. */
  readonly slot?: number;
  /** Makes the last check the trial, and hears what to tell the author of each entry that needs its own folder. */
  readonly onFailedTrial?: (entry: number, advice: string) => void;
}

/** Ends the play under way, because an entry does not repeat itself. */
class NotRepeated extends Error {}

/**
 * Calls `play`, which must take its rounds from the check, until every entry passes. Each time that one does not, the
 * work under way is dropped, the entry's tables get fresh cards, `onRestart` is called, and `play` must begin anew.
 */
export async function playChecked<T>(
  dispatcher: Dispatcher,
  play: (check: RepeatCheck) => Promise<T>,
  onRestart: (entries: readonly number[]) => void,
  options: CheckOptions = {},
): Promise<T> {
  const { unrepeatable, fresh } = dispatcher.botLog;
  for (;;) {
    const found = unrepeatable.filter((entry) => !fresh.includes(entry));
    fresh.push(...found);
    if (found.length > 0) onRestart(found);
    const check = new RepeatCheck(dispatcher, options);
    try {
      const result = await play(check);
      await check.finish();
      return result;
    } catch (error) {
      if (!(error instanceof NotRepeated)) throw error;
      dispatcher.pool.drop?.();
    } finally {
      check.close();
    }
  }
}

/** The line that says why play starts again. */
export function describeRestart({ job }: Dispatcher, entries: readonly number[]): string {
  const names = entries.map((entry) => `"${job.entries[entry]!.name}"`).join(" and ");
  return entries.length === 1
    ? `Bot ${names} does not repeat itself, so its tables start again with fresh cards.`
    : `Bots ${names} do not repeat themselves, so their tables start again with fresh cards.`;
}

/** The entries that do not answer these samples alike: in their own folders, or else with their parts alone. */
export async function changedEntries(
  dispatcher: Dispatcher,
  samples: readonly Sample[],
  { hasPartsOnly = false } = {},
): Promise<number[]> {
  const entries = new Set(samples.map((sample) => entryAsked(dispatcher.job, sample)));
  const asking = { samples, mostMs: SAMPLE_MS * entries.size, leastCalls: LEAST_CALLS };
  const { failures } = await askAgain(dispatcher, asking, () => hasPartsOnly);
  return failures.map(({ entry }) => entry);
}

interface Asked extends Answers {
  readonly lacks: readonly Lack[];
  readonly ms: number;
}

/** Asks once, with fresh instances. An entry that breaks down there, or does not load, has failed. */
async function askAgain(
  dispatcher: Dispatcher,
  asking: Asking,
  hasPartsOnly: (entry: number) => boolean = () => false,
): Promise<Asked> {
  const { job, botLog } = dispatcher;
  const inPlay = new Set(tablesInPlay(botLog, job));
  const lacks: Lack[] = [];
  const all = { passed: [] as Sample[], failures: [] as Failure[], lacks, ms: 0 };
  let left = asking.samples.filter(
    (sample) => inPlay.has(sample.table) && isChecked(job, botLog.fresh, entryAsked(job, sample)),
  );
  while (left.length > 0) {
    const waiting = [...new Set(left.map((sample) => entryAsked(job, sample)))];
    const loner = waiting.find((entry) => hasPartsOnly(entry) && needsOwnProcess(job.entries[entry]!.bot));
    let entries = loner === undefined ? waiting : [loner];
    const isAmong = (sample: Sample): boolean => entries.includes(entryAsked(job, sample));
    const partsOnly = new Map(entries.filter(hasPartsOnly).map((entry) => [entry, openedBy(job.entries[entry]!.bot)]));
    const onNews = (news: unknown): void => void lacks.push(news as Lack);
    const outcome = await dispatcher.aside(REPEAT, { ...asking, samples: left.filter(isAmong) }, { partsOnly, onNews });
    if (outcome.kind === "done") {
      all.passed.push(...outcome.value.passed);
      all.failures.push(...outcome.value.failures);
      all.ms += outcome.ms;
    } else {
      const fault = outcome.kind === "unloadable" ? outcome.faults[0]! : outcome.fault;
      all.failures.push({ entry: fault.entry, calls: 0, fault });
      // The others of that task are asked again. A timer of an entry that was not in it may have ended it too.
      if (entries.includes(fault.entry)) entries = [fault.entry];
    }
    left = left.filter((sample) => !isAmong(sample));
  }
  return all;
}

/** What an entry lacked in its trial, where that can be seen, and the line that mends it. */
function adviceAfterTrial({ name, bot }: JobEntry, { fault }: Failure, lacked: readonly string[]): string {
  const said = `${fault?.message} ${fault?.detail}`;
  const parts = new Set(pathsUsedBy(bot));
  // A program whose files nobody watches may well have named the one that it missed.
  const named = said.split(/[\s"'`:,()]+/).filter((word) => {
    const path = resolve(bot.root, word);
    return isWithin(bot.root, path) && !parts.has(path) && fileAt(path);
  });
  const files = [
    ...new Set(lacked.length > 0 ? lacked : named.map((word) => nameFrom(bot.root, resolve(bot.root, word)))),
  ];
  const listed = Object.keys(bot.files).filter((file) => !bot.command.some((word) => word.endsWith(file)));
  const outcome = fault
    ? `${fault.message.replace(/^(?!it )/, "it ")}${describeEvidence(fault)}`
    : "it played differently.";
  return [
    `Bot "${name}" plays the same only in its own folder, so its results cannot be reproduced or reused.`,
    `With only its stored files, ${files.length > 0 ? `it lacked ${listOf(files, "and")}.` : withoutKeys(outcome)}`,
    files.length > 0
      ? `Add this to its entry: files: ${JSON.stringify([...listed, ...files]).replaceAll('","', '", "')}`
      : 'List each file that it opens in its entry, as in: files: ["data/chart.bin"]',
  ].join("\n");
}

export class RepeatCheck {
  /** A few samples that each entry has passed. If it fails them later, something that it depends on has changed. */
  passed: Sample[] = [];
  /** Samples from before the run was resumed, which have not been asked yet. */
  earlier: readonly Sample[] = [];
  private readonly matches: SampledMatches;
  private readonly failed = new AbortController();
  private readonly beganAt = performance.now();
  /** The slow entries that have been asked enough. */
  private readonly answered = new Set<number>();
  private playMs = 0;
  private askedMs = 0;
  private checks = 0;
  private nextCheckMs = FIRST_CHECK_MS;
  private checking: Promise<void> | null = null;

  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly options: CheckOptions,
  ) {
    const { job, botLog } = dispatcher;
    this.matches = new SampledMatches(
      job,
      (entry, slot) =>
        slot === (options.slot ?? slot) && isChecked(job, botLog.fresh, entry) && !this.answered.has(entry),
    );
  }

  /** As `Dispatcher.rounds`, with checks on the way. */
  async *rounds<Name extends TaskName>(plan: Plan<Name>): AsyncGenerator<Piece<ResultOf<Name>>> {
    const { dispatcher, matches } = this;
    const { job, botLog } = dispatcher;
    const checked = job.entries.filter((_, entry) => isChecked(job, botLog.fresh, entry));
    const mustPause = checked.some(({ concurrency }) => concurrency !== null && concurrency < ENOUGH_TO_SHARE);
    const watched: Plan<Name> = {
      ...plan,
      signal: this.failed.signal,
      record: (task, isLook) => {
        const own = plan.record?.(task, isLook);
        if (checked.length === 0) return own;
        return { ...own, samples: matches.choose(task, isLook || task.to === plan.to) };
      },
      onNews: (news) => {
        plan.onNews?.(news);
        if (!isHandNews(news) || this.checks > 0 || mustPause) return;
        matches.add(news.piece);
        // About one move in three at a table of two is the bot's own, in the rotation that is asked.
        if (matches.moves >= 3 * LEAST_CALLS * job.terms.seats) this.checkIfDue();
      },
    };
    // With too few calls in flight to spare one, play stops for the first check, as soon as they have all been in use.
    const most = Math.max(...checked.map(({ concurrency }) => concurrency ?? 1));
    const tables = tablesInPlay(botLog, job, plan.tables).length;
    const pause = mustPause && this.checks === 0 ? plan.from + Math.ceil(most / tables) : plan.from;
    for (const [from, to] of [
      [plan.from, Math.min(pause, plan.to)],
      [pause, plan.to],
    ] as const) {
      for await (const piece of dispatcher.rounds({ ...watched, from, to })) {
        this.throwIfFailed();
        this.playMs += piece.ms;
        for (const match of piece.recorded) matches.add(match);
        if (!mustPause) this.checkIfDue();
        yield piece;
      }
      if (to === pause && to > from && to < plan.to) await this.checkInPlay();
      this.throwIfFailed();
    }
  }

  /** The last check, which has to pass before any result counts. */
  async finish(): Promise<void> {
    const { job, pool, botLog } = this.dispatcher;
    await this.checking;
    this.throwIfFailed();
    const budget = Math.max(LEAST_MS, SHARE * this.playMs - this.askedMs);
    const { passes } = this.matches;
    const atOnce = new Map<number, number>();
    for (const entry of job.entries.keys()) {
      const calls = botLog.meter.calls[entry]!;
      const wanted = Math.max(LEAST_CALLS, SHARE * calls, Math.min(SHORT_RUN.share * calls, SHORT_RUN.calls));
      if (isChecked(job, botLog.fresh, entry) && isSlowBot(job, botLog.meter, entry))
        atOnce.set(entry, Math.ceil(wanted));
    }
    const together = atOnce.size > 0 ? 1 : Math.max(1, pool.workers);
    for (let pass = 0, spent = 0; pass < passes && spent < budget; pass += together) {
      const batch = Array.from({ length: Math.min(together, passes - pass) }, (_, index) => pass + index);
      const mostMs = (budget - spent) / batch.length;
      const before = this.askedMs;
      await Promise.all(
        batch.map((each) =>
          this.ask(
            each,
            { mostMs, leastCalls: each === 0 ? LEAST_CALLS : 0, atOnce, isQuick: this.playMs < budget },
            true,
          ),
        ),
      );
      this.throwIfFailed();
      spent += this.askedMs - before;
      for (const entry of atOnce.keys()) this.answered.add(entry);
    }
    this.earlier = [];
  }

  /** Some of what has not been asked yet, for a checkpoint to keep. */
  unasked(): Sample[] {
    return fewOf(this.dispatcher.job, [...this.matches.samples(this.checks, KEPT.rounds - 1), ...this.earlier]);
  }

  close(): void {
    this.failed.abort(new NotRepeated());
  }

  private throwIfFailed(): void {
    const { unrepeatable, fresh } = this.dispatcher.botLog;
    if (unrepeatable.some((entry) => !fresh.includes(entry))) this.close();
    this.failed.signal.throwIfAborted();
  }

  private checkIfDue(): void {
    const elapsed = performance.now() - this.beganAt;
    if (this.checking !== null || elapsed < this.nextCheckMs || this.matches.moves === 0) return;
    this.nextCheckMs = 4 * elapsed;
    this.checking = this.checkInPlay().then(
      () => void (this.checking = null),
      (error: unknown) => this.failed.abort(error),
    );
  }

  private async checkInPlay(): Promise<void> {
    const pass = this.checks++;
    const mostMs = (SHARE * this.playMs - this.askedMs) / 2;
    await this.ask(pass, { mostMs, leastCalls: pass === 0 ? LEAST_CALLS : 0 });
    this.throwIfFailed();
  }

  private async ask(pass: number, amounts: Omit<Asking, "samples">, isLast = false): Promise<void> {
    if (amounts.mostMs <= 0 && amounts.leastCalls === 0) return;
    const { job, botLog } = this.dispatcher;
    const own = this.matches.samples(pass);
    const samples = pass === 0 ? [...own.slice(0, 1), ...this.earlier, ...own.slice(1)] : own;
    const asking = { samples, ...amounts };
    const mayBeTried = isLast && this.options.onFailedTrial ? [...job.entries.keys()] : [];
    const tried = new Set(mayBeTried.filter((entry) => !botLog.needOwnFolder.includes(entry)));
    const { passed, failures, lacks } = await this.askUnlessFailed(asking, (entry) => tried.has(entry));
    for (const failure of failures) {
      const { entry } = failure;
      if (!tried.delete(entry) || !(await this.needsOwnFolder(asking, failure))) noteUnrepeatable(botLog, entry);
      else if (!botLog.needOwnFolder.includes(entry)) {
        noteTrial(botLog, entry, false);
        const lacked = lacks.flatMap((lack) => (lack[0] === entry ? lack[1] : []));
        this.options.onFailedTrial!(entry, adviceAfterTrial(job.entries[entry]!, failure, lacked));
      }
    }
    for (const entry of passed.map((sample) => entryAsked(job, sample)))
      if (tried.has(entry)) noteTrial(botLog, entry, true);
  }

  /** Whether an entry that has failed its trial passes in its own folder, and neither of those came about by chance. */
  private async needsOwnFolder(asking: Asking, { entry, calls }: Failure): Promise<boolean> {
    const samples = samplesFor(this.dispatcher.job, asking.samples, (each) => each === entry);
    const asFar = { ...asking, samples, leastCalls: Math.max(LEAST_CALLS, calls + 1) };
    if ((await this.askUnlessFailed(asFar)).failures.length > 0) return false;
    return (await this.askUnlessFailed(asFar, () => true)).failures.length > 0;
  }

  private async askUnlessFailed(asking: Asking, hasPartsOnly?: (entry: number) => boolean): Promise<Asked> {
    const { dispatcher } = this;
    const asked = await dispatcher.unlessStopped(askAgain(dispatcher, asking, hasPartsOnly), this.failed.signal);
    this.askedMs += asked.ms;
    this.passed = fewOf(dispatcher.job, [...this.passed, ...asked.passed]);
    return asked;
  }
}
