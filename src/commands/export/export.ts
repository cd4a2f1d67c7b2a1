import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { InputError, option, refuseOptions } from "../../base/errors.js";
import { parseChoice } from "../../base/quantities.js";
import type { Config } from "../../experiment/config.js";
import { ClosedPipe, type OutStream, type Write, writeFileWhole, writeStream } from "../../files/write.js";
import type { RecordedMatch } from "../../formats/record.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { type HandSource, openSource, plannedSpan, playedSpan, type Span, spanOfRound } from "../../play/replayer.js";
import { changedBlock, changedBots } from "../../play/stored-checks.js";
import { withWorkers } from "../../play/with-workers.js";
import { hasFreshCards, type Job, unitOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import type { Task } from "../../pool/task.js";
import { freeDeadBuffers } from "../../pool/threads/buffers.js";
import { digestAt } from "../../standings/run-state.js";
import { readGradedHands } from "../../store/grade-files.js";
import type { RunRecord } from "../../store/record.js";
import { recordOf } from "../../store/stored-run.js";
import { gradedWarnings } from "../../store/stored-summary.js";
import { chooseSpan, chooseTables, FILTER_KEYS, parseFilter, partsOf } from "./selection.js";
import type { HandChoice, HandFilter, HandFormat, RowKind } from "./selection.js";
import { joinerFor } from "./sheets.js";
import type { Exported, Part } from "./task.js";

/** Which hands {@link exportHands} writes, how, and where. */
export interface ExportOptions extends PlayOptions, HandChoice, HandFilter {
  readonly format: HandFormat;
  /** What a row of CSV or Parquet is. Default: `"seats"`. */
  readonly rows?: RowKind | undefined;
  /** A file, which appears whole or not at all, or a stream, which is left open. Default: standard output. */
  readonly out?: string | OutStream | undefined;
  /** Overwrites the file if it exists. */
  readonly force?: boolean | undefined;
}

/** What an export wrote. */
export interface HandExport {
  readonly seed: string;
  /** Over all tables, and after the filter. */
  readonly hands: number;
  /** False if the reader of a pipe went away first, or if there are `differences`. */
  readonly complete: boolean;
  /** Signs that a stored run no longer comes out as it did, a line for each. No file is then written. */
  readonly differences: readonly string[];
}

/** Ends an export, and so keeps its file from appearing. */
class Changed extends Error {}

/** The hands to write, as one part that is to be cut up for each of the `tables`. */
interface Selection extends HandSource {
  readonly record: RunRecord | null;
  readonly whole: Part;
  readonly tables: readonly number[];
  /** Those of them whose hands are not all in the record, so that their bots must play. */
  readonly played: readonly number[];
}

/** The rounds that a span touches. */
function roundsOf(job: Job, { first, last }: Span): [from: number, to: number] {
  return [Math.floor((first - 1) / spanOfRound(job)), Math.ceil(last / spanOfRound(job))];
}

async function select(source: string | Config, options: ExportOptions): Promise<Selection> {
  const { format, rows = "seats" } = options;
  parseChoice(format, "the format", "phh", "jsonl", "csv", "parquet");
  parseChoice(rows, option("rows"), "seats", "decisions", "rounds");
  if (format === "phh" || format === "jsonl")
    refuseOptions(options, ["rows"], `is for csv and parquet, and ${format} holds whole hands`);
  const { job, run } = await openSource(source, options);
  const cuts = [...FILTER_KEYS, "range" as const, ...(run ? ["hands" as const] : [])];
  if (rows === "rounds")
    refuseOptions(options, cuts, "picks hands, and a round is scored whole. Leave it out, and pick among the rows");

  const filter = parseFilter(job, options);
  const isBot = (entry: number): boolean => filter.bot === undefined || job.entries[entry]!.name === filter.bot;
  const tables = chooseTables({ job, run }, options).filter((table) => job.tables[table]!.some(isBot));
  const span = chooseSpan({ job, run }, options);
  const graded = run && rows === "decisions" ? (readGradedHands(run)?.hands.slice(span.first - 1) ?? null) : null;
  const whole = { format, rows, graded, ...span, ...filter };
  if (run === null) return { job, run, record: null, whole, tables, played: tables };

  const record = recordOf(run);
  const { fresh } = run.botLog;
  const [from, to] = roundsOf(job, span);
  const played = tables.filter((table) => record.countRounds(from, to, table, fresh) < to - from);
  const lost = played.find((table) => hasFreshCards(job, fresh, table));
  if (lost === undefined) return { job, run, record, whole, tables, played };
  let round = from;
  while (record.countRounds(round, round + 1, lost, fresh) === 1) round++;
  throw new InputError([
    ...record.damage,
    `${run.folder} has no record of table ${lost + 1} at ${unitOf(job).slice(0, -1)} ${round * spanOfRound(job) + 1}, ` +
      `where a bot does not repeat itself. Export what is whole with ${option("range")}`,
  ]);
}

type Played = Exported & Span & { readonly table: number };

/** Plays parts on all workers, only so many ahead of their reader, and yields them in order. */
async function* playParts(
  dispatcher: Dispatcher,
  { job, record, whole, tables, played }: Selection,
): AsyncGenerator<Played> {
  const ahead: Promise<Played>[] = [];
  for (const part of partsOf(job, whole, tables, dispatcher.pool.workers)) {
    const [from, to] = roundsOf(job, part);
    const fromRecord = !played.includes(part.table);
    const graded = whole.graded?.slice(part.first - whole.first, part.last - whole.first + 1) ?? null;
    const known = (task: Task): RecordedMatch[] =>
      record?.known(task).filter(({ deals }) => fromRecord || deals === task.deals) ?? [];
    const plan = { from, to, tables: [part.table], deals: job.terms.dealsPerMatch, known, fromRecord };
    const input = { ...whole, ...part, graded };
    const piece = dispatcher.once({ name: "export", input, ...plan }).then(({ value }) => ({ ...value, ...part }));
    // Its failure is met in its turn, so that the earliest fault is the one reported.
    piece.catch(() => {});
    if (ahead.push(piece) > 2 * dispatcher.pool.workers) yield await ahead.shift()!;
  }
  while (ahead.length > 0) yield await ahead.shift()!;
}

/** Whether the hands are all that a run counts at their tables, which can then be held to their digests. */
function isWholeRun({ run, whole: { first, last } }: Selection): boolean {
  return run !== null && isDeepStrictEqual({ first, last }, playedSpan(run));
}

/** Before anything is written: what shows that the bots no longer play these tables as they did. */
async function changesBefore(dispatcher: Dispatcher, selection: Selection): Promise<string[]> {
  const { job, run, whole, played } = selection;
  if (!run?.state || played.length === 0) return [];
  const { state } = run;
  const bots = await changedBots(dispatcher, state, played);
  if (bots.size > 0 || isWholeRun(selection)) return [...bots.values()];
  const [from, to] = roundsOf(job, whole);
  const { width } = state.totals.timeline;
  for (let round = from; round < to; round = (Math.floor(round / width) + 1) * width) {
    const blocks = await Promise.all(played.map((table) => changedBlock(run, state, dispatcher, { round, table })));
    const table = played.find((_, index) => blocks[index]! > 0);
    if (table !== undefined) return [`table ${table + 1} no longer gives the stored result`];
  }
  return [];
}

function changesAfter(selection: Selection, digests: ReadonlyMap<number, Int32Array>): string[] {
  const state = selection.run?.state;
  if (!state || !isWholeRun(selection)) return [];
  const [table, ...others] = selection.tables.filter(
    (each) => digests.get(each)!.join() !== digestAt(state, each).join(),
  );
  if (table === undefined) return [];
  return [`the digest differs at table ${table + 1}${others.length > 0 ? ` and ${others.length} more` : ""}`];
}

function warningsOn({ job, run, record, whole }: Selection): string[] {
  if (run === null) return [];
  const { first, last } = playedSpan(run);
  const planned = plannedSpan(job).last;
  const held = `${unitOf(job)} ${first} to ${last} of ${planned}`;
  return [
    ...(last - first + 1 < planned ? [`${run.folder} is not a complete run: it holds ${held}.`] : []),
    ...(run.state ? [] : [`${run.folder} has no checkpoint, so the hands cannot be checked against it.`]),
    ...record!.damage.map((line) => `Warning: ${line}.`),
    ...(whole.rows === "rounds" ? gradedWarnings(run) : []),
  ];
}

/**
 * Plays the hands of a config, or of a results folder with its stored bots, and writes them out table by table, in hand
 * order. Memory does not grow with their number.
 */
export async function exportHands(source: string | Config, options: ExportOptions): Promise<HandExport> {
  const { out = process.stdout, force = false } = options;
  // Every part under way listens to the signal.
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);

  return withWorkers({ ...options, signal }, async (open) => {
    const selection = await select(source, options);
    const { job, run, whole, tables } = selection;
    const result = { seed: job.terms.seed, hands: 0, complete: false, differences: [] as string[] };
    const stopAt = (differences: string[]): void => {
      for (const line of differences)
        warn(options, `The hands cannot be exported, because the run no longer comes out as it did: ${line}.`);
      if ((result.differences = differences).length > 0) throw new Changed();
    };

    const writeAll = async (write: Write): Promise<HandExport> => {
      for (const warning of warningsOn(selection)) warn(options, warning);
      const dispatcher = await open(job, structuredClone(run?.botLog));
      const [joiner] = await Promise.all([joinerFor(job, whole), dispatcher.load(selection.played)]);
      const digests = new Map(tables.map((table) => [table, new Int32Array(2)]));
      const { workers } = dispatcher.pool;
      options.onProgress?.({ hands: 0, share: 0, workers });
      stopAt(await changesBefore(dispatcher, selection));
      await write(joiner.start);
      for await (const { kept, digest, pages, table, last } of playParts(dispatcher, selection)) {
        await write(joiner.add(pages.pop()!));
        freeDeadBuffers();
        digest.forEach((word, half) => (digests.get(table)![half]! += word));
        const share =
          (tables.indexOf(table) + (last - whole.first + 1) / (whole.last - whole.first + 1)) / tables.length;
        result.hands += kept;
        options.onProgress?.({ hands: result.hands, share, workers });
      }
      stopAt(changesAfter(selection, digests));
      await write(joiner.end());
      if (result.hands === 0) warn(options, "No hand meets the filters, so the export is empty.");
      return { ...result, complete: true };
    };

    try {
      return await (typeof out === "string" ? writeFileWhole(out, force, writeAll) : writeStream(out, writeAll));
    } catch (error) {
      if (error instanceof ClosedPipe || error instanceof Changed) return result;
      throw error;
    }
  });
}
