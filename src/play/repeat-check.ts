// Finds the entries that do not repeat themselves. Matches from all through a run are recorded as they are played, and
// a fresh instance of each entry is asked about them again. It never meets a deal twice, so it cannot know a hidden card.
import { kindOf, playsPerMatch } from "../match/kind.js";
import { type Sample, type RecordedMatch, RecordedMatches } from "../match/record.js";
import { rotationsOf } from "../match/terms.js";
import { isSlowBot } from "../standings/meter.js";
import { tablesInPlay } from "../standings/bot-log.js";
import { ENOUGH_TO_SHARE } from "../pool/concurrency.js";
import type { Dispatcher, Piece, Plan } from "./dispatcher.js";
import { isChecked } from "../pool/job.js";
import { isHandNews, type ResultOf, type Task, type TaskName } from "../pool/task.js";
import type { Asking, Repeated } from "./tasks/repeat.js";
import type repeatTask from "./tasks/repeat.js";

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
/** Every round is recorded up to this many hands, and then one in `FIRST_STRIDE`. */
const THOROUGH_HANDS = 100_000;
const FIRST_STRIDE = 50;
/** Past this many moves, every other round is let go. */
const MOST_MOVES = 3_000_000;
/** With no more tables than this, all are recorded in such a round; otherwise enough to seat everyone. */
const FEW_TABLES = 8;
/** What a checkpoint keeps for each entry. */
const KEPT = { questions: 3, moves: 2000 };

/** Some entries have been found not to repeat themselves. */
class FoundOut extends Error {}

/**
 * Calls `play` until it gets through without an entry being found out. Each time that one is, the work under way is
 * dropped, the entry's tables get fresh cards, and `onRestart` is told. `play` must then begin anew.
 */
export async function playChecked<T>(
  dispatcher: Dispatcher,
  play: (check: RepeatCheck) => Promise<T>,
  onRestart: (entries: readonly number[]) => void,
): Promise<T> {
  const { unrepeatable, fresh } = dispatcher.botLog;
  for (;;) {
    const found = unrepeatable.filter((entry) => !fresh.includes(entry));
    fresh.push(...found);
    if (found.length > 0) onRestart(found);
    const check = new RepeatCheck(dispatcher);
    try {
      const result = await play(check);
      await check.finish();
      return result;
    } catch (error) {
      if (!(error instanceof FoundOut)) throw error;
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

/** Asks once, with fresh instances. An entry that breaks down there, or does not load, is among those that differ. */
export async function askAgain(dispatcher: Dispatcher, asking: Asking): Promise<Repeated & { ms: number }> {
  const { job, botLog } = dispatcher;
  const entryOf = ({ table, slot }: Sample): number => job.tables[table]![slot]!;
  const inPlay = new Set(tablesInPlay(botLog, job));
  const questions = asking.questions.filter(
    (each) => inPlay.has(each.table) && isChecked(job, botLog.fresh, entryOf(each)),
  );
  if (questions.length === 0) return { passed: [], differing: [], ms: 0 };
  const outcome = await dispatcher.aside(REPEAT, { ...asking, questions });
  if (outcome.kind === "done") return { ...outcome.value, ms: outcome.ms };
  const { entry } = outcome.kind === "unloadable" ? outcome.faults[0]! : outcome.fault;
  const others = questions.filter((question) => entryOf(question) !== entry);
  const rest = await askAgain(dispatcher, { ...asking, questions: others.length < questions.length ? others : [] });
  return { ...rest, differing: [entry, ...rest.differing] };
}

/** The entries that no longer do as some questions say, which they once passed. */
export async function changedEntries(dispatcher: Dispatcher, questions: readonly Sample[]): Promise<readonly number[]> {
  return (await askAgain(dispatcher, { questions, mostMs: LEAST_MS / 4, leastCalls: 0 })).differing;
}

export class RepeatCheck {
  /** A few questions that each entry has passed. If it fails them later, something that it depends on has changed. */
  passed: Sample[] = [];
  /** Questions from before the run was resumed, which have not been asked yet. */
  earlier: readonly Sample[] = [];
  private readonly samples = new RecordedMatches();
  private readonly found = new AbortController();
  private readonly beganAt = performance.now();
  /** The slow entries that have had all their questions. */
  private readonly answered = new Set<number>();
  private moves = 0;
  private stride = FIRST_STRIDE;
  private thoroughEnd = 0;
  private playMs = 0;
  private askedMs = 0;
  private checks = 0;
  private nextCheckMs = FIRST_CHECK_MS;
  private checking: Promise<void> | null = null;

  constructor(private readonly dispatcher: Dispatcher) {}

  /** As `Dispatcher.rounds`, with checks on the way. */
  async *rounds<Name extends TaskName>(plan: Plan<Name>): AsyncGenerator<Piece<ResultOf<Name>>> {
    const { dispatcher } = this;
    const { job, botLog } = dispatcher;
    const checked = job.entries.filter((_, entry) => isChecked(job, botLog.fresh, entry));
    const mustPause = checked.some(({ concurrency }) => concurrency !== null && concurrency < ENOUGH_TO_SHARE);
    const plays = playsPerMatch(job.terms, job.terms.dealsPerMatch);
    const hands = plays * kindOf(job.terms).handsPerPlay;
    const tables = tablesInPlay(botLog, job, plan.tables);
    this.thoroughEnd ||= plan.from + Math.ceil(THOROUGH_HANDS / hands / Math.max(1, this.tablesOf(tables, 0).length));

    const watched: Plan<Name> = {
      ...plan,
      signal: this.found.signal,
      record: (task, isLook) => {
        const own = plan.record?.(task, isLook);
        return checked.length === 0
          ? own
          : { tables: own?.tables ?? [], samples: this.choose(task, isLook || task.to === plan.to) };
      },
      onNews: (news) => {
        plan.onNews?.(news);
        if (!isHandNews(news) || this.checks > 0 || mustPause) return;
        this.add(news.piece);
        // About one move in three at a table of two is the bot's own, in the rotation that is asked.
        if (this.moves >= 3 * LEAST_CALLS * job.terms.seats) this.checkIfDue();
      },
    };
    const most = Math.max(...checked.map(({ concurrency }) => concurrency ?? 1));
    const pause = mustPause && this.checks === 0 ? plan.from + Math.ceil(most / tables.length) : plan.from;
    for (const [from, to] of [
      [plan.from, Math.min(pause, plan.to)],
      [pause, plan.to],
    ] as const) {
      for await (const piece of dispatcher.rounds({ ...watched, from, to })) {
        this.throwIfFound();
        this.playMs += piece.ms;
        const end = piece.isLook || piece.to === plan.to ? piece.to : Infinity;
        for (const match of piece.recorded)
          if (piece.slowTables.includes(match.table) || this.isSampled(match.round, end)) this.add(match);
        if (!mustPause) this.checkIfDue();
        yield piece;
      }
      if (to === pause && to > from && to < plan.to) await this.checkInPlay();
      this.throwIfFound();
    }
  }

  /** The last check, which has to pass before any result counts. */
  async finish(): Promise<void> {
    const { dispatcher } = this;
    const { job, pool, botLog } = dispatcher;
    await this.checking;
    this.throwIfFound();
    const budget = Math.max(LEAST_MS, SHARE * this.playMs - this.askedMs);
    const passes = rotationsOf(job.terms) * Math.max(1, ...job.entries.map((_, entry) => this.choicesOf(entry)));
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
        batch.map((each) => this.ask(each, { mostMs, leastCalls: each === 0 ? LEAST_CALLS : 0, atOnce })),
      );
      this.throwIfFound();
      spent += this.askedMs - before;
      for (const entry of atOnce.keys()) this.answered.add(entry);
    }
    this.earlier = [];
  }

  /** Some of what has not been asked yet, for a checkpoint to keep. */
  unasked(): Sample[] {
    return this.few([...this.questions(this.checks, KEPT.questions - 1), ...this.earlier]);
  }

  close(): void {
    this.found.abort(new FoundOut());
  }

  private throwIfFound(): void {
    const { unrepeatable, fresh } = this.dispatcher.botLog;
    if (unrepeatable.some((entry) => !fresh.includes(entry))) this.close();
    this.found.signal.throwIfAborted();
  }

  /** The tables to record in a round. */
  private tablesOf(among: readonly number[], round: number): number[] {
    const { job, botLog } = this.dispatcher;
    const seated = new Set<number>();
    const start = (round * 7919) % among.length;
    return [...among.slice(start), ...among.slice(0, start)].filter((table) => {
      const entries = job.tables[table]!.filter((entry) => isChecked(job, botLog.fresh, entry));
      if (among.length <= FEW_TABLES ? entries.length === 0 : entries.every((entry) => seated.has(entry))) return false;
      return entries.map((entry) => seated.add(entry));
    });
  }

  private isSampled(round: number, end: number): boolean {
    return (
      round < this.thoroughEnd || round % this.stride === 0 || round >= end - rotationsOf(this.dispatcher.job.terms)
    );
  }

  /** The matches of a task to record. Where play may end after it, those are its last ones too. */
  private choose({ from, to, tables }: Task, mayBeLast: boolean): [round: number, table: number][] {
    const samples: [number, number][] = [];
    for (let round = from; round < to; round++) {
      if (!this.isSampled(round, mayBeLast ? to : Infinity)) continue;
      for (const table of this.tablesOf(tables, round)) samples.push([round, table]);
    }
    return samples;
  }

  private add(piece: RecordedMatch): void {
    const { job, botLog } = this.dispatcher;
    if (!job.tables[piece.table]!.some((entry) => isChecked(job, botLog.fresh, entry))) return;
    const most = MOST_MOVES / 8 / piece.moves.length;
    const moves = piece.moves.map((each) => (each.length > most ? each.slice(0, most) : each));
    this.samples.add({ ...piece, moves });
    this.moves += movesIn(moves);
    if (this.moves <= MOST_MOVES) return;
    // The newest stays.
    for (const [index, match] of this.samples.all().toReversed().entries())
      if (index % 2 === 1) this.samples.delete(match);
    this.moves = movesIn(this.samples.all().flatMap((match) => match.moves));
    this.stride *= 2;
  }

  /** The most seats of one round, over its tables, that an entry could be asked about. */
  private choicesOf(entry: number): number {
    const { tables } = this.dispatcher.job;
    const own = tables.length > FEW_TABLES ? [] : tables.flat().filter((each) => each === entry);
    return isChecked(this.dispatcher.job, this.dispatcher.botLog.fresh, entry) ? own.length : 0;
  }

  /**
   * For each entry, one seat and rotation of each round: another one in each pass. The last round comes first, and the
   * rest so that however few are asked, they are spread over the run.
   */
  private questions(pass: number, mostRounds = Infinity): Sample[] {
    const { job, botLog } = this.dispatcher;
    const byRound = new Map<number, RecordedMatch[]>();
    for (const match of this.samples.all()) byRound.set(match.round, [...(byRound.get(match.round) ?? []), match]);
    const rounds = spread([...byRound.keys()].toSorted((a, b) => b - a)).slice(0, mostRounds);
    return rounds.flatMap((round, index) => {
      const seats = new Map<number, Sample[]>();
      for (const { table, fresh, moves } of byRound.get(round)!) {
        const rotation = (moves.length - 1 + index + pass) % moves.length;
        for (const [slot, entry] of job.tables[table]!.entries()) {
          if (!isChecked(job, botLog.fresh, entry) || this.answered.has(entry) || moves[rotation] === "") continue;
          seats.set(entry, [
            ...(seats.get(entry) ?? []),
            { round, table, fresh, rotation, slot, moves: moves[rotation]! },
          ]);
        }
      }
      const turn = Math.floor(pass / rotationsOf(job.terms)) + Math.floor(index / rotationsOf(job.terms));
      return Array.from(seats.values(), (questions) => questions[turn % questions.length]!);
    });
  }

  /** Each entry's first questions, cut short. */
  private few(questions: readonly Sample[]): Sample[] {
    const counts = new Map<number, Set<number>>();
    return questions.flatMap((question) => {
      const entry = this.dispatcher.job.tables[question.table]![question.slot]!;
      const rounds = counts.get(entry) ?? new Set();
      if (rounds.size === KEPT.questions || rounds.has(question.round)) return [];
      counts.set(entry, rounds.add(question.round));
      return { ...question, moves: question.moves.slice(0, KEPT.moves) };
    });
  }

  private checkIfDue(): void {
    const elapsed = performance.now() - this.beganAt;
    if (this.checking !== null || elapsed < this.nextCheckMs || this.moves === 0) return;
    this.nextCheckMs = 4 * elapsed;
    this.checking = this.checkInPlay().then(
      () => void (this.checking = null),
      (error: unknown) => this.found.abort(error),
    );
  }

  private async checkInPlay(): Promise<void> {
    const pass = this.checks++;
    await this.ask(pass, {
      mostMs: (SHARE * this.playMs - this.askedMs) / 2,
      leastCalls: pass === 0 ? LEAST_CALLS : 0,
    });
    this.throwIfFound();
  }

  private async ask(pass: number, amounts: Omit<Asking, "questions">): Promise<void> {
    if (amounts.mostMs <= 0 && amounts.leastCalls === 0) return;
    const { unrepeatable } = this.dispatcher.botLog;
    const own = this.questions(pass);
    const questions = pass === 0 ? [...own.slice(0, 1), ...this.earlier, ...own.slice(1)] : own;
    const answers = askAgain(this.dispatcher, { questions, ...amounts });
    const { passed, differing, ms } = await this.dispatcher.unlessStopped(answers, this.found.signal);
    this.askedMs += ms;
    this.passed = this.few([...this.passed, ...passed]);
    unrepeatable.push(...differing.filter((entry) => !unrepeatable.includes(entry)));
  }
}

function movesIn(moves: readonly string[]): number {
  return moves.reduce((sum, { length }) => sum + length, 0);
}

/** The first item, then the middle one, then the quarters, and so on. */
function spread<T>(items: readonly T[]): T[] {
  const order = items.slice(0, 1);
  for (let step = 2 ** Math.ceil(Math.log2(items.length)); step > 1; step /= 2)
    for (let index = step / 2; index < items.length; index += step) order.push(items[index]!);
  return order;
}
