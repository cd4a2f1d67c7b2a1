import { InputError, option } from "../../base/errors.js";
import { parseCount } from "../../base/quantities.js";
import { listOf } from "../../base/spelling.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { readPhhFile } from "../../files/histories.js";
import type { PhhEntry } from "../../formats/phh-reader.js";
import { playerName } from "../../formats/phh.js";
import { replayPhh } from "../../formats/referee.js";
import { type HandStory, storyOf } from "../../formats/story.js";
import { hostOf } from "../../hosts/host.js";
import { isBuiltIn } from "../../hosts/packed.js";
import { describeAddress, type HandAddress, type HandPosition, kindOf, positionOf } from "../../match/kind.js";
import { rotationsOf } from "../../match/terms.js";
import { faultAsSeenBy, handAsSeenBy, isContest } from "../../output/disclosure.js";
import { describeValues } from "../../output/grade-words.js";
import { describeStakes, handBlocks, noteLines, noteOf, type ReplayNote } from "../../output/hand.js";
import { paragraph, printable } from "../../output/text.js";
import {
  type HandSource,
  numberUpTo,
  openReplayer,
  openSource,
  plannedSpan,
  readExperiment,
} from "../../play/replayer.js";
import { changesAround, changesInHand, totalsWith } from "../../play/stored-checks.js";
import type { HandToReplay, ReplayedHand } from "../../play/tasks/replay.js";
import { rationed, withWorkers, workersOf } from "../../play/with-workers.js";
import { type BotFault, botFaultOf, FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { type GradedDecision, gradeNote } from "../../standings/grade.js";
import { readGradedHands } from "../../store/grade-files.js";
import { runFolderAt, type StoredRun } from "../../store/stored-run.js";

/** Which hand {@link replay} shows, and as whom. */
export interface ReplayOptions extends PlayOptions {
  /** Its number at its table, in its tournament, or in the PHH file. Only for a PHH file is there a default, 1. */
  readonly hand?: number | string | undefined;
  /** Default: 1, as for `tournament` and `rotation`, which are for a freezeout. */
  readonly table?: number | string | undefined;
  readonly tournament?: number | string | undefined;
  readonly rotation?: number | string | undefined;
  /** Leaves out what this bot did not see. */
  readonly as?: string | undefined;
  /** The entry that `compare` judged. Hands past the config's `hands` can then be replayed. */
  readonly bot?: string | undefined;
  /** Seats this version in the place of `bot`, as `compare` does. */
  readonly baseline?: string | undefined;
  /** Waits for a debugger on this port (`true` is 9229, and 0 any free one), and stops it at the bot's decisions. */
  readonly inspect?: boolean | number | string | undefined;
}

/** One hand, played again. */
export interface Replay {
  /** The experiment's name, or the PHH file. */
  readonly source: string;
  /** `null` for a PHH file, and for a contest's hand `as` one bot saw it. */
  readonly seed: string | null;
  readonly address: HandAddress;
  readonly as: string | null;
  /** `null` if a bot's factory faulted, so that the hand was never dealt; or if it no longer comes out as it was played. */
  readonly story: HandStory | null;
  readonly notes: readonly ReplayNote[];
  /** In a graded run: the graded bot's decisions in this hand, and what their values mean. */
  readonly graded?: { readonly decisions: readonly GradedDecision[]; readonly note: string };
  /** The fault that play stopped at, under `onFault: stop`. */
  readonly fault: BotFault | null;
  /** Signs that the hand is not what it was in the stored run; for a PHH hand, where it leaves the rules. */
  readonly differences: readonly string[];
}

const DEFAULT_PORT = 9229;
const PHH_FILE = /^-$|\.phhs?$/i;

function addressIn(job: Job, options: ReplayOptions): HandAddress {
  const { hand, table = 1, tournament, rotation } = options;
  if (hand === undefined) throw new InputError(`say which hand to replay, such as ${option("hand", 1)}`);
  const atTable = numberUpTo(table, option("table"), job.tables.length, "the tables");
  if (kindOf(job.terms).addressKeys.length === 0) {
    if ((tournament ?? rotation) === undefined)
      return { table: atTable, hand: numberUpTo(hand, option("hand"), plannedSpan(job).last, "the hands") };
    throw new InputError(
      `${option("tournament")} and ${option("rotation")} are for a freezeout. Here, ${option("hand")} and ${option("table")} name a hand`,
    );
  }
  return {
    table: atTable,
    tournament: numberUpTo(tournament ?? 1, option("tournament"), job.length, "the tournaments"),
    rotation: numberUpTo(rotation ?? 1, option("rotation"), rotationsOf(job.terms), "the rotations"),
    hand: parseCount(hand, option("hand")),
  };
}

function checkSeated(name: string | undefined, names: readonly string[]): void {
  if (name === undefined || names.includes(name)) return;
  throw new InputError(
    `${option("as", name)}: no such player is in this hand. There are ${listOf([...new Set(names)], "and")}`,
  );
}

function seenBy(name: string | undefined, whole: Replay): Replay {
  if (name === undefined) return whole;
  const names = whole.story?.seats.map((seat) => seat.name);
  if (names) checkSeated(name, names);
  return { ...whole, ...handAsSeenBy(name, whole), as: name };
}

/** A debugger stops in the bot of `as`; otherwise in the user's own bots, or if there is none, in all. */
function inspection(job: Job, table: number, { inspect = false, as }: ReplayOptions): HandToReplay["inspect"] {
  if (inspect === false) return null;
  const port = inspect === true ? DEFAULT_PORT : parseCount(inspect, `the port of ${option("inspect")}`, 0);
  if (port > 65_535 || (port > 0 && port < 1024))
    throw new InputError(`the port of ${option("inspect")} must be from 1024 to 65535, or 0 for any, not ${port}`);
  const modules = job.tables[table]!.filter((entry) => {
    const { name, bot } = job.entries[entry]!;
    return hostOf(bot).forDebugger !== undefined && name === (as ?? name);
  });
  if (modules.length === 0)
    throw new InputError(`${option("inspect")} can stop only in a module bot, and not in a command or a sandbox`);
  const own = modules.filter((entry) => !isBuiltIn(job.entries[entry]!.bot));
  return { port, entries: own.length > 0 ? own : modules };
}

/** A bot that sits at a breakpoint is not late, and a debugger needs memory of its own. */
async function debuggable({ job, run }: HandSource): Promise<HandSource> {
  const entries = job.entries.map((entry) => ({
    ...entry,
    bot: hostOf(entry.bot).forDebugger?.(entry.bot) ?? entry.bot,
  }));
  const limits = { ...job.limits, timeoutMs: 2 ** 31 - 1, memoryBytes: job.limits.memoryBytes + 2 ** 30 };
  return { job: { ...job, entries, limits }, run };
}

function refuseUnreached(
  job: Job,
  address: HandAddress,
  at: HandPosition,
  { story, stoppedBy, hands }: ReplayedHand,
  as: string | undefined,
): void {
  if (story !== null || (stoppedBy !== null && at.hand === 0)) return;
  if (stoppedBy === null)
    throw new InputError(
      `${option("hand", address.hand)} is out of range: the hands of this tournament go from 1 to ${hands}`,
    );
  const error = new FaultStop(
    job,
    as === undefined ? stoppedBy : faultAsSeenBy(as, job.entries[stoppedBy.entry]!.name, stoppedBy),
  );
  error.message = `play does not get as far as ${describeAddress(address)}, because ${error.message}`;
  throw error;
}

function gradedIn(run: StoredRun, hand: number): Replay["graded"] {
  const graded = readGradedHands(run)?.hands[hand - 1];
  if (!graded) return undefined;
  const [bot, against] = run.job.entries.map(({ name }) => name);
  return {
    decisions: graded.decisions.map(({ stratum: _stratum, ...decision }) => decision),
    note: gradeNote(bot!, against!),
  };
}

/** A comparison is not bound by the config's `hands`. */
const ANY_LENGTH = 2 ** 52;

type Source = HandSource & { readonly close?: () => void };

/** A config as `compare` plays it, with the baseline in the bot's seats if one is given. `close` ends the baseline. */
async function openCompared(config: string | Config, options: ReplayOptions): Promise<Source> {
  if (typeof config === "string" && runFolderAt(config) !== null) {
    throw new InputError(
      `${option("bot")} and ${option("baseline")} replay a comparison, and so need its config, not a results folder`,
    );
  }
  const experiment = await readExperiment(config, options);
  const entry = entryNamed(experiment, options.bot);
  const job = await jobOf({ ...experiment, length: ANY_LENGTH, terms: { ...experiment.terms, onFault: "stop" } });
  if (options.baseline === undefined) return { job, run: null };
  const { aboutBaseline, openBaseline, originOf, subjectOf } = await import("../../play/baseline/baseline.js");
  const [subject, text] = [subjectOf(config, experiment, entry), options.baseline];
  const baseline = await aboutBaseline(text, () => openBaseline(subject, originOf(subject, text)));
  const index = experiment.entries.indexOf(entry);
  const entries = [
    ...job.entries.with(index, { ...baseline.entry, substitute: job.entries.length }),
    job.entries[index]!,
  ];
  return { job: { ...job, entries }, run: null, close: () => baseline.checkout?.remove() };
}

function replayPlayed(from: string | Config, options: ReplayOptions): Promise<Replay> {
  // One hand takes one thread, but a wrong number is still refused.
  workersOf(options);
  const print = rationed(options);
  let isChecking = false;
  const onPrint = (text: string): void => {
    // What is printed outside a call has no known author, so `as` leaves out all but Node's word that it waits for a debugger.
    if (!isChecking) print(options.as === undefined ? text : (text.match(/^Debugger .*\n/gm) ?? []).join(""));
  };
  const onWarning = (): void => {};

  let close: (() => void) | undefined;

  return withWorkers({ workers: 1, signal: options.signal, onPrint, onWarning }, async (open) => {
    const isCompared = (options.bot ?? options.baseline) !== undefined;
    const source: Source = await (isCompared ? openCompared : openSource)(from, options);
    close = source.close;
    const { job, run } = source;
    const address = addressIn(job, options);
    const at = positionOf(job.terms, address);
    const names = job.tables[at.table]!.map((entry) => job.entries[entry]!.name);
    checkSeated(options.as, names);
    const inspect = inspection(job, at.table, options);

    const replayer = await openReplayer(open, inspect ? await debuggable(source) : source);
    const replayed = await replayer.replayHand(at, inspect);
    refuseUnreached(job, address, at, replayed, options.as);
    isChecking = true;
    const played = replayed.fromRecord ? null : run;
    const differences = played ? changesInHand(played, at, replayed, options.as) : [];
    if (played && !inspect && !replayed.stoppedBy)
      differences.push(...(await changesAround(played, replayer.dispatcher, at, replayed)));
    if (played && !replayed.stoppedBy && !(played.state && totalsWith(played.state, at))) {
      warn(options, `${played.folder} holds no result for this hand, so it is shown as the stored bots play it now.`);
    }
    for (const problem of replayer.damage) warn(options, `Warning: ${problem}.`);
    const seed = options.as !== undefined && isContest(job) ? null : job.terms.seed;
    const shown = { source: job.name, seed, address, as: null };
    if (differences.length > 0) return { ...shown, story: null, notes: [], fault: null, differences };

    const notes = replayed.remarks.map((remark) => noteOf(remark, names));
    const fault = replayed.stoppedBy && botFaultOf(job, replayed.stoppedBy);
    // The values come from the graded bot's cards, which no other bot saw.
    const graded = run && names[0] === (options.as ?? names[0]) ? gradedIn(run, address.hand) : undefined;
    for (const decision of graded?.decisions ?? []) {
      const cost =
        decision.cost === 0 ? "" : `; ${decision.cost > 0 ? "cost" : "gain"} ${Math.abs(decision.cost).toFixed(1)}`;
      notes.push({ bot: names[0]!, kind: "values", at: decision.step, text: describeValues(decision) + cost });
    }
    return { ...shown, story: replayed.story, notes, ...(graded && { graded }), fault, differences };
  }).finally(() => close?.());
}

async function entryAt(path: string, number: number): Promise<PhhEntry> {
  let count = 0;
  try {
    for await (const entry of readPhhFile(path)) if (++count === number) return entry;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
  }
  throw new InputError(
    count === 0
      ? `${path} holds no hands`
      : `${option("hand", number)} is out of range: the hands of ${path} go from 1 to ${count}`,
  );
}

/** One hand of a PHH file, by its place there, as far as it follows the rules. */
async function replayRecorded(path: string, options: ReplayOptions): Promise<Replay> {
  const stray = (["table", "tournament", "rotation", "inspect", "seed", "bot", "baseline"] as const).find(
    (flag) => (options[flag] ?? false) !== false,
  );
  if (stray)
    throw new InputError(
      `${option(stray)} does not apply to a PHH file. Name a hand by its place in the file, with ${option("hand")}`,
    );
  const number = parseCount(options.hand ?? 1, option("hand"));
  const entry = await entryAt(path, number);
  if (entry.kind === "broken") throw new InputError(`${path}:${entry.line}: ${entry.problem}`);
  if (entry.kind === "otherGame")
    throw new InputError(`${path}:${entry.line}: hand ${number} is of another game than Razz`);
  const played = replayPhh(entry.hand);
  const story = storyOf(played.hand, entry.hand.players ?? played.stacks.map((_, seat) => playerName(seat)), played);
  const { verdict } = played;
  if (verdict.kind === "unjudged") warn(options, `The hand is shown as far as it can be judged: ${verdict.reason}.`);
  // The reason quotes the record, face-down cards and all.
  const asSeen = (reason: string): string =>
    options.as === undefined ? reason : reason.replace(/[2-9TJQKA][cdhs]/g, "??");
  const differences = verdict.kind === "differ" ? [asSeen(verdict.reason)] : [];
  return {
    source: path,
    seed: null,
    address: { table: 1, hand: number },
    as: null,
    story,
    notes: [],
    fault: null,
    differences,
  };
}

/**
 * Plays one hand again: of a config, of a results folder with its stored bots, or of a `.phh` or `.phhs` file. Players
 * are first taken through the earlier hands of their match, and no others, so any hand comes as quickly as the first.
 */
export async function replay(source: string | Config, options: ReplayOptions = {}): Promise<Replay> {
  const isPhh = typeof source === "string" && PHH_FILE.test(source) && runFolderAt(source) === null;
  return seenBy(options.as, await (isPhh ? replayRecorded(source, options) : replayPlayed(source, options)));
}

/** A replayed hand as `razz replay` prints it. */
export function formatReplay({ source, seed, address, as, story, notes, graded }: Replay): string {
  const which = seed === null && PHH_FILE.test(source) ? `hand ${address.hand}` : describeAddress(address);
  const heading = [
    printable(`${source}: ${which}${seed === null ? "" : `, seed ${seed}`}${as === null ? "" : `, as ${as} saw it`}`),
  ];
  if (story) heading.push(describeStakes(story));
  if (graded) heading.push(paragraph(`$ marks what each choice was worth, in chips. ${graded.note}`));
  const end = !story ? ["The hand is never dealt."] : story.pots.length === 0 ? ["The hand stops here."] : [];
  return [heading, noteLines(notes, "start"), ...(story ? handBlocks(story, notes) : []), end]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
