import { InputError, option, refuseOptions } from "../../base/errors.js";
import { parseCount } from "../../base/quantities.js";
import { listOf } from "../../base/spelling.js";
import type { Config } from "../../experiment/config.js";
import { entryNamed } from "../../experiment/experiment.js";
import { readPhhFile } from "../../files/histories.js";
import type { PhhEntry } from "../../formats/phh-reader.js";
import { playerName } from "../../formats/phh.js";
import { replayPhh } from "../../formats/referee.js";
import { type HandStory, type ReplayNote, storyAsSeenBy, storyOf } from "../../formats/story.js";
import { hostOf } from "../../hosts/host.js";
import { isBuiltIn } from "../../hosts/packed.js";
import { describeAddress, type HandAddress, kindOf, positionOf } from "../../match/kind.js";
import { rotationsOf } from "../../match/terms.js";
import { isContest } from "../../output/disclosure.js";
import { describeValues } from "../../output/grade-words.js";
import { describeStakes, handBlocks, noteLines } from "../../output/hand.js";
import { paragraph, printable } from "../../output/text.js";
import { numberUpTo, openReplayer, openSource, plannedSpan, readExperiment } from "../../play/replayer.js";
import type { HandSource } from "../../play/replayer.js";
import { changesAround, changesInHand, totalsWith } from "../../play/stored-checks.js";
import type { HandToReplay } from "../../play/tasks/replay.js";
import { type OpenDispatcher, rationed, withWorkers, workersOf } from "../../play/with-workers.js";
import { type BotFault, botFaultOf, FaultStop } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import { type GradedDecision, gradeNote } from "../../standings/grade.js";
import { readGradedHands } from "../../store/grade-files.js";
import { runFolderAt } from "../../store/stored-run.js";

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
    const why = `is for a freezeout. Here, ${option("hand")} and ${option("table")} name a hand`;
    refuseOptions(options, ["tournament", "rotation"], why);
    return { table: atTable, hand: numberUpTo(hand, option("hand"), plannedSpan(job).last, "the hands") };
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

/** Another bot's fault explains the play, but its words could give away a card. */
const WORDLESS = { message: "faulted", where: null };

/** A hand without the cards that one bot never saw, and without the others' prints, weights and errors. */
function seenBy(as: string, whole: Replay): Replay {
  const { story, notes, fault } = whole;
  const names = story?.seats.map(({ name }) => name) ?? [as];
  checkSeated(as, names);
  return {
    ...whole,
    as,
    story: story && storyAsSeenBy(story, names.indexOf(as)),
    notes: notes.flatMap((note) =>
      note.bot === as ? note : note.kind === "fault" ? { ...note, text: "faulted" } : [],
    ),
    fault: fault && fault.bot !== as ? { ...fault, ...WORDLESS } : fault,
  };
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
function debuggable(job: Job): Job {
  const entries = job.entries.map((each) => ({ ...each, bot: hostOf(each.bot).forDebugger?.(each.bot) ?? each.bot }));
  const limits = { ...job.limits, timeoutMs: 2 ** 31 - 1, memoryBytes: job.limits.memoryBytes + 2 ** 30 };
  return { ...job, entries, limits };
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

/** `onPlayed` is called once the hand is played, before it is checked against the run. */
async function replayIn(
  { job, run }: HandSource,
  open: OpenDispatcher,
  options: ReplayOptions,
  onPlayed: () => void,
): Promise<Replay> {
  const { as } = options;
  const address = addressIn(job, options);
  const at = positionOf(job.terms, address);
  const names = job.tables[at.table]!.map((entry) => job.entries[entry]!.name);
  checkSeated(as, names);
  const inspect = inspection(job, at.table, options);
  const replayer = await openReplayer(open, { job: inspect ? debuggable(job) : job, run }, options, inspect);
  const replayed = await replayer.replayHand(at);
  onPlayed();
  const { story, stoppedBy, hands } = replayed;
  if (story === null && stoppedBy === null)
    throw new InputError(
      `${option("hand", address.hand)} is out of range: the hands of this tournament go from 1 to ${hands}`,
    );
  if (story === null && stoppedBy && at.hand > 0) {
    const isOwn = as === undefined || as === job.entries[stoppedBy.entry]!.name;
    const error = new FaultStop(job, isOwn ? stoppedBy : { ...stoppedBy, ...WORDLESS, detail: undefined });
    error.message = `play does not get as far as ${describeAddress(address)}, because ${error.message}`;
    throw error;
  }

  const differences: string[] = [];
  if (run && !replayed.fromRecord) {
    const { state } = run;
    if (state) differences.push(...changesInHand(job, state, at, replayed, as));
    if (state && !inspect && !stoppedBy)
      differences.push(...(await changesAround(run, state, replayer.dispatcher, at, replayed)));
    if (!stoppedBy && !(state && totalsWith(state, at)))
      warn(options, `${run.folder} holds no result for this hand, so it is shown as the stored bots play it now.`);
  }
  const seed = as !== undefined && isContest(job) ? null : job.terms.seed;
  const shown = { source: job.name, seed, address, as: null };
  if (differences.length > 0) return { ...shown, story: null, notes: [], fault: null, differences };

  // The values come from the graded bot's cards, which no other bot saw.
  const [bot, against] = job.entries.map(({ name }) => name) as [string, string];
  const values = run && bot === (as ?? bot) ? readGradedHands(run)?.hands[address.hand - 1]?.decisions : undefined;
  const decisions = values?.map(({ stratum: _stratum, ...decision }) => decision);
  const graded = decisions && { graded: { decisions, note: gradeNote(bot, against) } };
  const notes = [...replayed.notes, ...(decisions ?? []).map((decision) => noteOn(decision, bot))];
  return { ...shown, story, notes, ...graded, fault: stoppedBy && botFaultOf(job, stoppedBy), differences };
}

function noteOn(decision: GradedDecision, bot: string): ReplayNote {
  const { cost, step } = decision;
  const paid = cost === 0 ? "" : `; ${cost > 0 ? "cost" : "gain"} ${Math.abs(cost).toFixed(1)}`;
  return { bot, kind: "values", at: step, text: describeValues(decision) + paid };
}

function replayPlayed(from: string | Config, options: ReplayOptions): Promise<Replay> {
  // One hand takes one thread, but a wrong number is still refused.
  workersOf(options);
  let print: ((text: string) => void) | null = rationed(options);
  // What is printed outside a call has no known author, so `as` leaves out all but Node's word that it waits for a debugger.
  const onPrint = (text: string): void =>
    print?.(options.as === undefined ? text : (text.match(/^Debugger .*\n/gm) ?? []).join(""));
  let source: Source | undefined;
  return withWorkers({ workers: 1, signal: options.signal, onPrint, onWarning() {} }, async (open) => {
    source = await ((options.bot ?? options.baseline) === undefined ? openSource : openCompared)(from, options);
    return replayIn(source, open, options, () => (print = null));
  }).finally(() => source?.close?.());
}

async function entryAt(path: string, number: number): Promise<PhhEntry> {
  let count = 0;
  try {
    for await (const entry of readPhhFile(path)) if (++count === number) return entry;
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
  }
  if (count === 0) throw new InputError(`${path} holds no hands`);
  throw new InputError(`${option("hand", number)} is out of range: the hands of ${path} go from 1 to ${count}`);
}

/** One hand of a PHH file, by its place there, as far as it follows the rules. */
async function replayRecorded(path: string, options: ReplayOptions): Promise<Replay> {
  const asked = { ...options, inspect: options.inspect === false ? undefined : options.inspect };
  const why = `does not apply to a PHH file. Name a hand by its place in the file, with ${option("hand")}`;
  refuseOptions(asked, ["table", "tournament", "rotation", "inspect", "seed", "bot", "baseline"], why);
  const number = parseCount(options.hand ?? 1, option("hand"));
  const entry = await entryAt(path, number);
  if (entry.kind !== "razz") {
    const problem = entry.kind === "broken" ? entry.problem : `hand ${number} is of another game than Razz`;
    throw new InputError(`${path}:${entry.line}: ${problem}`);
  }
  const { hand, verdict, ...facts } = replayPhh(entry.hand);
  const story = storyOf(hand, entry.hand.players ?? facts.stacks.map((_, seat) => playerName(seat)), facts);
  if (verdict.kind === "unjudged") warn(options, `The hand is shown as far as it can be judged: ${verdict.reason}.`);
  // The reason quotes the record, face-down cards and all.
  const differences = (verdict.kind === "differ" ? [verdict.reason] : []).map((reason) =>
    options.as === undefined ? reason : reason.replace(/[2-9TJQKA][cdhs]/g, "??"),
  );
  const address = { table: 1, hand: number };
  return { source: path, seed: null, address, as: null, story, notes: [], fault: null, differences };
}

/**
 * Plays one hand again: of a config, of a results folder with its stored bots, or of a `.phh` or `.phhs` file. Players
 * are first taken through the earlier hands of their match, and no others, so any hand comes as quickly as the first.
 */
export async function replay(source: string | Config, options: ReplayOptions = {}): Promise<Replay> {
  const isPhh = typeof source === "string" && PHH_FILE.test(source) && runFolderAt(source) === null;
  const whole = await (isPhh ? replayRecorded(source, options) : replayPlayed(source, options));
  return options.as === undefined ? whole : seenBy(options.as, whole);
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
