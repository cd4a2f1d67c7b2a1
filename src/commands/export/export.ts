import { setMaxListeners } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { InputError, option } from "../../base/errors.js";
import type { Config } from "../../experiment/config.js";
import { ClosedPipe, type OutStream, type Write, writeFileWhole, writeStream } from "../../files/write.js";
import type { Columns, ParquetPage } from "../../formats/parquet.js";
import type { Dispatcher, Piece } from "../../play/dispatcher.js";
import { type HandSource, openSource, plannedSpan, playedSpan, type Span, spanOfRound } from "../../play/replayer.js";
import { changedBlock, changedBots } from "../../play/stored-checks.js";
import { withWorkers } from "../../play/with-workers.js";
import { hasFreshCards, type Job, unitOf } from "../../pool/job.js";
import { type PlayOptions, warn } from "../../pool/play-options.js";
import type { TaskName } from "../../pool/task.js";
import { freeDeadBuffers } from "../../pool/threads/memory.js";
import { makeBotLog } from "../../standings/bot-log.js";
import { digestAt } from "../../standings/run-state.js";
import { readGradedHands } from "../../store/grade-files.js";
import type { RunRecord } from "../../store/record.js";
import { recordOf, type StoredRun } from "../../store/stored-run.js";
import { gradedWarnings } from "../../store/stored-summary.js";
import {
  chooseSpan,
  chooseTables,
  FILTER_KEYS,
  type HandChoice,
  type HandFilter,
  parseFilter,
  partsOf,
  type HandFormat,
  type RowKind,
} from "./selection.js";
import { columnsOf } from "./sheets.js";
import type { Exported, Part, TextPage } from "./task.js";
import type exportTask from "./task.js";

const EXPORT: TaskName<typeof exportTask> = "export";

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

const FORMATS: readonly string[] = ["phh", "jsonl", "csv", "parquet"];
const NO_PAGE: TextPage = { bytes: new Uint8Array(), ends: [] };

/** What to write of the hands. `graded` has all of a run's. */
type Content = Omit<Part, keyof Span>;

function contentOf({ job, run }: HandSource, options: ExportOptions): Content {
  const { format, rows = "seats" } = options;
  if (!["seats", "decisions", "rounds"].includes(rows))
    throw new InputError(`${option("rows")} must be seats, decisions or rounds, not ${JSON.stringify(rows)}`);
  if (options.rows !== undefined && format !== "csv" && format !== "parquet")
    throw new InputError(`${option("rows")} is for csv and parquet, and ${format} holds whole hands`);
  const cuts = [...FILTER_KEYS, "range" as const, ...(run ? ["hands" as const] : [])];
  const stray = cuts.find((key) => options[key] !== undefined);
  if (rows === "rounds" && stray)
    throw new InputError(
      `${option(stray)} picks hands, and a round is scored whole. Leave it out, and pick among the rows`,
    );
  const graded = run && rows === "decisions" ? (readGradedHands(run)?.hands ?? null) : null;
  return { format, rows, filter: parseFilter(job, options), graded };
}

/** Plays parts on all workers, only so many ahead of their reader, and yields them in order. */
async function* playParts(
  dispatcher: Dispatcher,
  content: Content,
  tables: readonly number[],
  span: Span,
  record: RunRecord | null,
  recorded: ReadonlySet<number>,
): AsyncGenerator<Span & Piece<Exported>> {
  const { job, pool } = dispatcher;
  const ahead: Promise<Span & Piece<Exported>>[] = [];
  for (const { table, ...part } of partsOf(job, content, tables, span, pool.workers)) {
    const [from, to] = roundsOf(job, part);
    const piece = dispatcher
      .once({
        name: EXPORT,
        input: { ...content, ...part, graded: content.graded?.slice(part.first - 1, part.last) ?? null },
        from,
        to,
        tables: [table],
        deals: job.terms.dealsPerMatch,
        known: (task) => record?.known(task).filter(({ deals }) => recorded.has(table) || deals === task.deals) ?? [],
        fromRecord: recorded.has(table),
      })
      .then((played) => ({ ...played, ...part }));
    // Its failure is met in its turn, so that the earliest fault is the one reported.
    piece.catch(() => {});
    if (ahead.push(piece) > 2 * pool.workers) yield await ahead.shift()!;
  }
  while (ahead.length > 0) yield await ahead.shift()!;
}

/** The rounds that a span touches. */
function roundsOf(job: Job, { first, last }: Span): [from: number, to: number] {
  return [Math.floor((first - 1) / spanOfRound(job)), Math.ceil(last / spanOfRound(job))];
}

/** Those of some tables whose hands are all in the record. It refuses hands that are not, and cannot be played again. */
function recordedTables(run: StoredRun, record: RunRecord, tables: readonly number[], span: Span): Set<number> {
  const { job } = run;
  const { fresh } = run.botLog;
  const [from, to] = roundsOf(job, span);
  const recorded = new Set(tables.filter((table) => record.countRounds(from, to, table, fresh) === to - from));
  const lost = tables.find((table) => !recorded.has(table) && hasFreshCards(job, fresh, table));
  if (lost === undefined) return recorded;
  let round = from;
  while (record.countRounds(round, round + 1, lost, fresh) === 1) round++;
  throw new InputError([
    ...record.damage,
    `${run.folder} has no record of table ${lost + 1} at ${unitOf(job).slice(0, -1)} ${round * spanOfRound(job) + 1}, ` +
      `where a bot does not repeat itself. Export what is whole with ${option("range")}`,
  ]);
}

/** Before anything is written: what shows that the bots no longer play these tables as they did. */
async function changesBefore(
  run: StoredRun,
  dispatcher: Dispatcher,
  span: Span,
  tables: readonly number[],
): Promise<string[]> {
  const { job, state } = run;
  if (!state || tables.length === 0) return [];
  const changes = [...(await changedBots(dispatcher, state, tables)).values()];
  if (isDeepStrictEqual(span, playedSpan(run))) return changes;
  const [from, to] = roundsOf(job, span);
  const { width } = state.totals.timeline;
  for (let round = from; round < to && changes.length === 0; round = (Math.floor(round / width) + 1) * width) {
    const blocks = await Promise.all(tables.map((table) => changedBlock(run, state, dispatcher, { round, table })));
    const table = tables.find((_, index) => blocks[index]! > 0);
    if (table !== undefined) changes.push(`table ${table + 1} no longer gives the stored result`);
  }
  return changes;
}

/** Whole tables are held to their digests. */
function changesAfter(run: StoredRun, span: Span, digests: ReadonlyMap<number, Int32Array>): string[] {
  const { state } = run;
  if (!state || !isDeepStrictEqual(span, playedSpan(run))) return [];
  const tables = [...digests].filter(([table, words]) => words.join() !== digestAt(state, table).join());
  if (tables.length === 0) return [];
  const others = tables.length > 1 ? ` and ${tables.length - 1} more` : "";
  return [`the digest differs at table ${tables[0]![0] + 1}${others}`];
}

function warningsOn(run: StoredRun, record: RunRecord, rows: RowKind): string[] {
  const { first, last } = playedSpan(run);
  const planned = plannedSpan(run.job).last;
  const held = `${unitOf(run.job)} ${first} to ${last} of ${planned}`;
  return [
    ...(last - first + 1 < planned ? [`${run.folder} is not a complete run: it holds ${held}.`] : []),
    ...(run.state ? [] : [`${run.folder} has no checkpoint, so the hands cannot be checked against it.`]),
    ...record.damage.map((line) => `Warning: ${line}.`),
    ...(rows === "rounds" ? gradedWarnings(run) : []),
  ];
}

/**
 * Plays the hands of a config, or of a results folder with its stored bots, and writes them out table by table, in hand
 * order. Memory does not grow with their number.
 */
export async function exportHands(source: string | Config, options: ExportOptions): Promise<HandExport> {
  const { format, out = process.stdout, hands, tournaments } = options;
  if (!FORMATS.includes(format))
    throw new InputError(`the format must be phh, jsonl, csv or parquet, not ${JSON.stringify(format)}`);
  // Every part under way listens to the signal.
  const signal = AbortSignal.any(options.signal ? [options.signal] : []);
  setMaxListeners(0, signal);

  return withWorkers({ ...options, signal }, async (open) => {
    const { job, run } = await openSource(source, options, { hands, tournaments });
    const content = contentOf({ job, run }, options);
    const { bot } = content.filter;
    const tables = chooseTables({ job, run }, options).filter(
      (table) => bot === null || job.tables[table]!.some((entry) => job.entries[entry]!.name === bot),
    );
    const span = chooseSpan({ job, run }, options);
    const digests = new Map(tables.map((table) => [table, new Int32Array(2)]));
    const result = { seed: job.terms.seed, hands: 0, complete: false, differences: [] as string[] };
    const record = run && recordOf(run);
    const recorded = run ? recordedTables(run, record!, tables, span) : new Set<number>();
    const stopAt = (differences: string[]): void => {
      if ((result.differences = differences).length > 0) throw new Changed();
    };

    const writeAll = async (write: Write): Promise<HandExport> => {
      for (const warning of run ? warningsOn(run, record!, content.rows) : []) warn(options, warning);
      const dispatcher = await open(job, structuredClone(run?.botLog ?? makeBotLog(job)));
      const played = tables.filter((table) => !recorded.has(table));
      const [joiner] = await Promise.all([
        joinerFor(format, columnsOf(job, content.rows, content.graded !== null)),
        dispatcher.load(played),
      ]);
      let done = 0;
      const tell = (): void =>
        options.onProgress?.({
          hands: result.hands,
          share: done / (span.last - span.first + 1) / tables.length || 0,
          workers: dispatcher.pool.workers,
        });
      tell();
      stopAt(run ? await changesBefore(run, dispatcher, span, played) : []);
      await write(joiner.start());
      const parts = playParts(dispatcher, content, tables, span, record, recorded);
      for await (const { value, first, last, tables: own } of parts) {
        await write(joiner.add(value.page));
        // Its promise may have grown old, and would then keep the page until a full collection.
        value.page = NO_PAGE;
        freeDeadBuffers();
        result.hands += value.kept;
        for (const table of own) value.digest.forEach((word, half) => (digests.get(table)![half]! += word));
        done += last - first + 1;
        tell();
      }
      stopAt(run ? changesAfter(run, span, digests) : []);
      await write(joiner.end());
      if (result.hands === 0) warn(options, "No hand meets the filters, so the export is empty.");
      return { ...result, complete: true };
    };

    try {
      return await (typeof out === "string"
        ? writeFileWhole(out, options.force === true, writeAll)
        : writeStream(out, writeAll));
    } catch (error) {
      for (const line of result.differences)
        warn(options, `The hands cannot be exported, because the run no longer comes out as it did: ${line}.`);
      if (error instanceof ClosedPipe || error instanceof Changed) return result;
      throw error;
    }
  });
}

/** Joins the pages that the workers make into one file, which it gives in pieces. */
interface Joiner {
  start(): string | Uint8Array;
  add(page: Exported["page"]): Uint8Array;
  end(): string | Uint8Array;
}

async function joinerFor(format: Part["format"], columns: Columns): Promise<Joiner> {
  if (format === "parquet") {
    const file = new (await import("../../formats/parquet.js")).ParquetJoiner(columns);
    return { start: () => file.start(), add: (page) => file.add(page as ParquetPage), end: () => file.end() };
  }
  let sections = 0;
  const numbered = ({ bytes, ends }: TextPage): Uint8Array =>
    Buffer.concat(
      ends.flatMap((end, index) => [
        Buffer.from(`${sections === 0 ? "" : "\n"}[${++sections}]\n`),
        bytes.subarray(ends[index - 1] ?? 0, end),
      ]),
    );
  return {
    start: () => (format === "csv" ? `${Object.keys(columns).join(",")}\n` : ""),
    add: (page) => (format === "phh" ? numbered(page as TextPage) : page.bytes),
    end: () => "",
  };
}
