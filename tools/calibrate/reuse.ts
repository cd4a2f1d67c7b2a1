// A fourth bot joins three: how often the reused run's intervals hold the long-run scores.
import { loadExperiment } from "#src/experiment/load.js";
import { type Job, jobOf } from "#src/pool/job.js";
import { joinKept, makeRunState, shapeOf } from "#src/standings/run-state.js";
import { summarize } from "#src/standings/summarize.js";
import { addRounds, makeTotals, scoresPerRound, type Totals } from "#src/stats/totals.js";
import type { JsonObject, Summary } from "razz-arena";
import type { Cut, Figure } from "./study.ts";
import { openTable, Run, type Table } from "./table.ts";

const BOTS: (readonly [string, JsonObject])[] = [
  ["tight", {}],
  ["tight", { steal: 0.9 }],
  ["loose", {}],
  ["loose", { bluff: 0.5 }],
];
const DEALS = 5;

/** The totals of some of a job's tables, with nothing at the others. */
function totalsAt(job: Job, tables: readonly Table[], chosen: readonly number[], rounds: number): Totals {
  const totals = makeTotals(shapeOf(job));
  const scores = new Float64Array(rounds * scoresPerRound(totals.shape));
  for (const table of chosen) {
    const run = new Run(tables[table]!, job.terms.seed);
    run.playTo(rounds).forEach((score, at) => (scores[2 * ((at >> 1) * tables.length + table) + (at & 1)] = score));
    totals.hands[table] = run.hands;
    totals.counts.set(run.totals.counts, table * run.totals.counts.length);
  }
  addRounds(totals, job.tables, 0, scores);
  return totals;
}

function reusedRun(job: Job, tables: readonly Table[], rounds: number): Summary {
  const hasNewcomer = (table: number): boolean => job.tables[table]!.includes(BOTS.length - 1);
  const all = [...tables.keys()];
  const old = all.filter((table) => !hasNewcomer(table));
  const state = makeRunState(job, 0);
  state.totals = totalsAt(job, tables, all.filter(hasNewcomer), rounds);
  state.kept = {
    tables: old,
    totals: totalsAt(job, tables, old, rounds),
    short: null,
    breakdowns: [],
    firstFaults: [],
  };
  joinKept(job, state, "full");
  return summarize(job, state);
}

export default async function* reuse({ quick }: Cut): AsyncGenerator<Figure> {
  const seeds = quick ? 200 : 2000;
  const [least, most] = quick ? [90.5, 99.5] : [93, 97];
  const bots = BOTS.map(([bot, params], entry) => ({ name: `bot-${entry}`, path: `builtin:${bot}`, params }));
  const job = await jobOf(loadExperiment({ format: "round-robin", dealsPerMatch: DEALS, bots }));
  const tables = await Promise.all(
    job.tables.map((table) => openTable({ bots: table.map((entry) => BOTS[entry]!), dealsPerMatch: DEALS })),
  );
  const reused = { hash: "", digest: "", places: [], decks: null };
  // The shortest run that gets no warning, and one with the fewest blocks that a longer run can have.
  for (const rounds of quick ? [66] : [30, 66]) {
    const runs = Array.from({ length: seeds }, (_, seed) =>
      reusedRun({ ...job, reused, terms: { ...job.terms, seed: `reuse, ${rounds}, ${seed}` } }, tables, rounds),
    );
    for (const { name } of bots) {
      const rows = runs.map((run) => run.bots.find((row) => row.name === name)!);
      // The long-run value is the chips really won over all seeds.
      const truth = rows.reduce((sum, { raw }) => sum + raw.bb100!, 0) / seeds;
      const held = rows.filter(({ ci95 }) => ci95![0] <= truth && truth <= ci95![1]).length;
      const note = `${seeds} seeds`;
      yield { name: `${rounds} rounds, ${name}`, value: (100 * held) / seeds, unit: "%", least, most, note };
    }
  }
}
