import type { Page, Row } from "../../formats/parquet.js";
import { addressOf } from "../../match/kind.js";
import type { Match } from "../../match/match.js";
import { Scorer } from "../../match/scorer.js";
import { isFreezeout, rotationsOf } from "../../match/terms.js";
import type { Span } from "../../play/replayer.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { namesBySeat } from "../../play/tasks/replay.js";
import type { Task } from "../../pool/task.js";
import { shapeOf } from "../../standings/run-state.js";
import { makeTotals, scoresPerRound } from "../../stats/totals.js";
import { type Filter, keeps } from "./selection.js";
import { type Layout, roundRows, rowsOf, sheetFor } from "./sheets.js";

/** Some hands of one table, to be written. */
export type Part = Span & Layout & Filter;

export interface Exported {
  /** How many hands the filter kept. */
  readonly kept: number;
  /** What these hands add to the two words of their table's digest. */
  readonly digest: readonly number[];
  /** The reader takes it out, since the promise of this result may have grown old, and would keep it until a full collection. */
  readonly pages: Page[];
}

/** Plays a part, each match from its start, and puts its hands into the format. */
export default async function exportPart(context: TaskContext, task: Task<Part>): Promise<Exported> {
  const { job } = context;
  const part = task.input;
  const terms = part.rows === "rounds" ? job.terms : { ...job.terms, estimator: "plain" as const };
  const sheet = await sheetFor(job, part);
  const entries = job.tables[task.tables[0] ?? 0]!;
  // Only the table's own totals are read, and those by entry would grow with the square of their number.
  const totals = makeTotals(shapeOf({ ...job, terms, tables: [entries], entries: [] }));
  let kept = 0;

  // Matches overlap when bots answer with promises. The rows of those that are ahead of their turn wait here, by round.
  const waiting = new Map<number, Row[]>();
  const ended = new Set<number>();
  let turn = task.from;
  const write = (round: number, rows: readonly Row[]): void => {
    for (const row of rows)
      if (round === turn) sheet.add(row);
      else waiting.get(round)!.push(row);
  };

  const onHand = (scorer: Scorer, match: Match): void => {
    const { round, rotation, hand } = match;
    const at = { round, table: match.table, rotation, hand: match.handIndex };
    const { table, tournament, hand: number } = addressOf(terms, at);
    if ((tournament ?? number) < part.first) return;
    const names = namesBySeat(job, match);
    if (keeps(part, hand, names)) {
      kept++;
      const deal = tournament ? number : match.counter + 1;
      const label = { table, ...(tournament && { tournament }), hand: number, deal, rotation: rotation + 1 };
      write(round, rowsOf(label, hand, names, part));
    }
    scorer.onHand(match);
    if (!isFreezeout(terms) && number === part.last) match.halt();
  };

  const onEnd = (scorer: Scorer, match: Match): void => {
    const { round, table } = match;
    const scores = new Float64Array(scoresPerRound(totals.shape));
    scorer.finish(match, scores, 0);
    const deals = Math.min(terms.dealsPerMatch, part.last / rotationsOf(terms) - round * terms.dealsPerMatch);
    if (part.rows === "rounds") write(round, roundRows(job, table, round, deals, scores));
    ended.add(round);
    while (ended.delete(turn)) {
      waiting.delete(turn++);
      write(turn, waiting.get(turn) ?? []);
    }
  };

  // `playRounds` would keep each match for a later task, and so carry all that a part holds into the old generation.
  await context.play(task, (task.to - task.from) * task.tables.length, () => {
    const scorer = new Scorer(terms);
    const match: Match = context.makeMatch({
      luck: scorer.luck,
      onDraw: (_, weights, intent) => scorer.onDraw(match, weights, intent),
      onHand: () => onHand(scorer, match),
    });
    return {
      match,
      begin(index) {
        scorer.begin(totals, 0, entries, 0);
        waiting.set(task.from + index, []);
        return context.fixture(task, task.from + index, task.tables[0]!);
      },
      end: () => onEnd(scorer, match),
    };
  });
  return { kept, digest: [...totals.digests], pages: [sheet.finish()] };
}
