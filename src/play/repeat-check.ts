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
import { isHandNews, type ResultOf, type TaskName, unlessAborted } from "../pool/task.js";
import { isSlowBot, noteTrial, noteUnrepeatable, tablesInPlay } from "../standings/bot-log.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { entryAsked, fewOf, KEPT, replaysOf, SampledMatches, samplesFor } from "./samples.js";
import type { Amounts, Answers, Failure, Lack } from "./tasks/repeat.js";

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
  const { failures } = await askAgain(dispatcher, asking, hasPartsOnly ? entries : undefined);
  return failures.map(({ entry }) => entry);
}

interface Asking extends Amounts {
  readonly samples: readonly Sample[];
}

interface Asked extends Answers {
  readonly lacks: Lack[];
  ms: number;
}

/** Asks once, with fresh instances: of the `tried` entries, with their parts alone. One that breaks down or does not load has failed. */
async function askAgain(
  dispatcher: Dispatcher,
  { samples: all, ...amounts }: Asking,
  tried?: ReadonlySet<number>,
): Promise<Asked> {
  const { job, botLog } = dispatcher;
  const inPlay = new Set(tablesInPlay(botLog, job));
  const samples = all.filter(({ table }) => inPlay.has(table));
  const entries = [...new Set(samples.map((sample) => entryAsked(job, sample)))].filter((entry) =>
    isChecked(job, botLog.fresh, entry),
  );
  const loners = entries.filter((entry) => tried?.has(entry) && needsOwnProcess(job.entries[entry]!.bot));
  const groups = [...loners.map((entry) => [entry]), entries.filter((entry) => !loners.includes(entry))];
  const asked: Asked = { passed: [], failures: [], lacks: [], ms: 0 };
  const onNews = (news: unknown): void => void asked.lacks.push(news as Lack);
  for (const group of groups) {
    if (group.length === 0) continue;
    const partsOnly = new Map(
      group.filter((entry) => tried?.has(entry)).map((entry) => [entry, openedBy(job.entries[entry]!.bot)]),
    );
    const replays = replaysOf(samplesFor(job, samples, (entry) => group.includes(entry)));
    const outcome = await dispatcher.aside("repeat", { ...amounts, entries: group, replays }, { partsOnly, onNews });
    if (outcome.kind === "done") {
      asked.passed.push(...outcome.value.passed);
      asked.failures.push(...outcome.value.failures);
      asked.ms += outcome.ms;
    } else {
      const fault = outcome.kind === "unloadable" ? outcome.faults[0]! : outcome.fault;
      asked.failures.push({ entry: fault.entry, calls: 0, fault });
      // The others of that task are asked again. A timer of an entry that was not in it may have ended it too.
      if (group.includes(fault.entry)) groups.push(group.filter((entry) => entry !== fault.entry));
    }
  }
  return asked;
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
      (entry, slot) => slot === (options.slot ?? slot) && isChecked(job, botLog.fresh, entry),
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
    const { job, pool, botLog, loadMs } = this.dispatcher;
    await this.checking;
    this.throwIfFailed();
    const atOnce = new Map<number, number>();
    for (const [entry, calls] of botLog.meter.calls.entries()) {
      const wanted = Math.max(LEAST_CALLS, SHARE * calls, Math.min(SHORT_RUN.share * calls, SHORT_RUN.calls));
      if (isChecked(job, botLog.fresh, entry) && isSlowBot(job, botLog.meter, entry))
        atOnce.set(entry, Math.ceil(wanted));
    }
    const { passes } = this.matches;
    const endMs = Math.max(this.askedMs + LEAST_MS, SHARE * this.playMs);
    const isQuick = atOnce.size === 0 && this.playMs + passes * loadMs < LEAST_MS;
    const together = isQuick ? passes : Math.max(1, pool.workers);
    for (let first = 0; first < passes && this.askedMs < endMs; first += together) {
      const length = Math.min(together, passes - first);
      const amounts = { mostMs: (endMs - this.askedMs) / length, atOnce, isQuick };
      await Promise.all(
        Array.from({ length }, (_, index) => this.ask(first + index, amounts, this.options.onFailedTrial)),
      );
      this.throwIfFailed();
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
    await this.ask(this.checks++, { mostMs: (SHARE * this.playMs - this.askedMs) / 2 });
    this.throwIfFailed();
  }

  /** Asks one pass, and notes what it shows. With `onFailedTrial`, it is the trial. */
  private async ask(
    pass: number,
    amounts: Omit<Amounts, "leastCalls">,
    onFailedTrial?: CheckOptions["onFailedTrial"],
  ): Promise<void> {
    if (amounts.mostMs <= 0 && pass > 0) return;
    const { job, botLog } = this.dispatcher;
    const own = this.matches.samples(pass);
    // The first pass asks a slow entry all that it is to be asked.
    const asking =
      pass === 0
        ? { ...amounts, samples: own.toSpliced(1, 0, ...this.earlier), leastCalls: LEAST_CALLS }
        : { ...amounts, samples: samplesFor(job, own, (entry) => !amounts.atOnce?.has(entry)), leastCalls: 0 };
    const tried = new Set(
      [...job.entries.keys()].filter((entry) => onFailedTrial && !botLog.needOwnFolder.includes(entry)),
    );
    const { passed, failures, lacks } = await this.askUnlessFailed(asking, tried);
    for (const { entry, calls } of failures) {
      const failure = tried.delete(entry) && (await this.failureOfTrialAlone(asking, entry, calls));
      if (!failure) noteUnrepeatable(botLog, entry);
      else if (!botLog.needOwnFolder.includes(entry)) {
        noteTrial(botLog, entry, false);
        const lacked = lacks.flatMap(([each, file]) => (each === entry ? file : []));
        onFailedTrial!(entry, adviceAfterTrial(job.entries[entry]!, failure, lacked));
      }
    }
    for (const entry of passed.map((sample) => entryAsked(job, sample)))
      if (tried.has(entry)) noteTrial(botLog, entry, true);
  }

  /** How an entry fails its trial a second time, if it does, and passes in its own folder: then neither came about by chance. */
  private async failureOfTrialAlone(asking: Asking, entry: number, calls: number): Promise<Failure | undefined> {
    const samples = samplesFor(this.dispatcher.job, asking.samples, (each) => each === entry);
    const asFar = { ...asking, samples, leastCalls: Math.max(LEAST_CALLS, calls + 1) };
    if ((await this.askUnlessFailed(asFar)).failures.length > 0) return undefined;
    return (await this.askUnlessFailed(asFar, new Set([entry]))).failures[0];
  }

  private async askUnlessFailed(asking: Asking, tried?: ReadonlySet<number>): Promise<Asked> {
    const asked = await unlessAborted(askAgain(this.dispatcher, asking, tried), this.failed.signal);
    this.askedMs += asked.ms;
    this.passed = fewOf(this.dispatcher.job, [...this.passed, ...asked.passed]);
    return asked;
  }
}
