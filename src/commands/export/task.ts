import type { ParquetPage, RowSheet } from "../../formats/parquet.js";
import type { Hand } from "../../game/hand.js";
import { addressOf } from "../../match/kind.js";
import type { Match, MatchListener } from "../../match/match.js";
import { Scorer } from "../../match/scorer.js";
import { isFreezeout, rotationsOf } from "../../match/terms.js";
import type { Span } from "../../play/replayer.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { Job } from "../../pool/job.js";
import type { Task } from "../../pool/task.js";
import type { GradedHand } from "../../standings/grade.js";
import { shapeOf } from "../../standings/run-state.js";
import { makeTotals, scoresPerRound } from "../../stats/totals.js";
import { type Filter, keeps, type HandFormat, type RowKind } from "./selection.js";
import { columnsOf, csvLineOf, decisionRows, type HandLabel, jsonlOf, phhOf, roundRows, seatRows } from "./sheets.js";

/** Some hands of one table, to be written. */
export interface Part extends Span {
  readonly format: HandFormat;
  readonly rows: RowKind;
  readonly filter: Filter;
  /** For the decisions of a graded run: these hands, as far as they are graded. */
  readonly graded: readonly GradedHand[] | null;
}

export interface Exported {
  /** How many hands the filter kept. */
  readonly kept: number;
  /** What these hands add to the two words of their table's digest. */
  readonly digest: readonly number[];
  /** Text comes as bytes; PHH, with the place where each hand ends. */
  page: ParquetPage | TextPage;
}

export interface TextPage {
  readonly bytes: Uint8Array;
  readonly ends: readonly number[];
}

type Added = readonly [HandLabel, Hand, readonly string[]];

/** Each part of this thread is written here first. Strings that waited for their part's end would grow the heap. */
let draft = Buffer.allocUnsafeSlow(2 ** 16);

function textSheet(hasEnds: boolean): { add(text: string): void; finish(): TextPage } {
  const ends: number[] = [];
  let length = 0;
  return {
    add(text) {
      const most = length + 3 * text.length;
      if (most > draft.length) draft = Buffer.concat([draft], 2 * most);
      length += draft.write(text, length);
      if (hasEnds) ends.push(length);
    },
    finish: () => ({ bytes: new Uint8Array(draft.subarray(0, length)), ends }),
  };
}

interface Sheet extends RowSheet<Exported["page"]> {
  addHand(...added: Added): void;
}

async function sheetFor(job: Job, { format, rows, graded, first }: Part): Promise<Sheet> {
  const text = textSheet(format === "phh");
  const columns = columnsOf(job, rows, graded !== null);
  const lineOf = csvLineOf(columns);
  const sheet: RowSheet<Exported["page"]> =
    format === "parquet"
      ? (await import("../../formats/parquet.js")).parquetSheet(columns)
      : { ...text, add: (row) => text.add(lineOf(row)) };
  return {
    ...sheet,
    addHand(label, hand, names) {
      if (format === "phh" || format === "jsonl")
        return text.add((format === "phh" ? phhOf : jsonlOf)(label, hand, names));
      const decisions = graded && (graded[label.hand - first]?.decisions ?? []);
      for (const row of rows === "seats" ? seatRows(label, hand, names) : decisionRows(label, hand, names, decisions))
        sheet.add(row);
    },
  };
}

/** Plays a part, each match from its start, and puts its hands into the format. */
export default async function exportPart(context: TaskContext, task: Task<Part>): Promise<Exported> {
  const { job } = context;
  const { first, last, rows, filter } = task.input;
  const terms = rows === "rounds" ? job.terms : { ...job.terms, estimator: "plain" as const };
  const sheet = await sheetFor(job, task.input);
  const entries = job.tables[task.tables[0] ?? 0]!;
  // Only the table's own totals are read, and those by entry would grow with the square of their number.
  const totals = makeTotals(shapeOf({ ...job, terms, tables: [entries], entries: [] }));
  let kept = 0;

  // Matches overlap when bots answer with promises. The hands of those that are ahead of their turn wait here.
  const waiting = new Map<number, Added[]>();
  const ended = new Map<number, Float64Array>();
  let turn = task.from;

  const listen = (scorer: Scorer): MatchListener => ({
    luck: scorer.luck,
    onDraw: (match, weights, intent) => scorer.onDraw(match, weights, intent),
    onHand(match: Match) {
      const { round, rotation, hand, slots } = match;
      const {
        table,
        tournament,
        hand: number,
      } = addressOf(terms, { round, table: match.table, rotation, hand: match.handIndex });
      if ((tournament ?? number) < first) return;
      const label = {
        table,
        ...(tournament && { tournament }),
        hand: number,
        deal: tournament ? number : match.counter + 1,
        rotation: rotation + 1,
      };
      const names: string[] = [];
      for (let seat = 0; seat < hand.seats; seat++) names.push(job.entries[entries[slots[seat]!]!]!.name);
      if (keeps(filter, hand, names)) {
        kept++;
        if (rows !== "rounds" && round === turn) sheet.addHand(label, hand, names);
        else if (rows !== "rounds") waiting.get(round)!.push([label, hand.clone(), names]);
      }
      scorer.onHand(match);
      if (!isFreezeout(terms) && number === last) match.halt();
    },
  });

  const end = (scorer: Scorer, match: Match): void => {
    const scores = new Float64Array(scoresPerRound(totals.shape));
    scorer.finish(match, scores, 0);
    ended.set(match.round, scores);
    while (ended.has(turn)) {
      if (rows === "rounds") {
        const deals = Math.min(terms.dealsPerMatch, last / rotationsOf(terms) - turn * terms.dealsPerMatch);
        for (const row of roundRows(job, match.table, turn, deals, ended.get(turn)!)) sheet.add(row);
      }
      waiting.delete(turn++);
      for (const added of waiting.get(turn)?.splice(0) ?? []) sheet.addHand(...added);
    }
  };

  // `playRounds` would keep each match for a later task, and so carry all that a part holds into the old generation.
  await context.play(task, (task.to - task.from) * task.tables.length, () => {
    const scorer = new Scorer(terms);
    const match = context.makeMatch(listen(scorer));
    return {
      match,
      begin(index) {
        scorer.begin(totals, 0, entries, 0);
        waiting.set(task.from + index, []);
        return context.fixture(task, task.from + index, task.tables[0]!);
      },
      end: () => end(scorer, match),
    };
  });
  return { kept, digest: [...totals.digests], page: sheet.finish() };
}
