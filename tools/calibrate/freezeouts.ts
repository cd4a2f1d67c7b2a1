// How often a freezeout's 95% intervals hold, for a bot that almost never wins and for those that beat it.
//
// Tournaments are slow, so a pool of them is played once. Each trial draws its rounds from the pool with replacement
// and is scored as a run is, which makes the pool's mean the exact truth.
import { loadExperiment } from "#src/experiment/load.js";
import type { Job } from "#src/pool/job.js";
import { makeRunState } from "#src/standings/run-state.js";
import { Standings } from "#src/standings/standings.js";
import { addRounds } from "#src/stats/totals.js";
import type { Config, TournamentRecord } from "razz-arena";
import seedrandom from "seedrandom";
import { loadedBotsOf } from "./bots.ts";
import type { Cut, Figure } from "./study.ts";
import { Run } from "./table.ts";

/** The last bot of each is the weak one. */
const CASES: (Pick<Config, "payouts"> & { name: string; bots: string[] })[] = [
  { name: "winner takes all", bots: ["tight", "loose", "random"] },
  { name: "three prizes", bots: ["tight", "loose", "call", "random"], payouts: ["50%", "30%", "20%"] },
];
const FIGURES = [
  ["winShare", "wins"],
  ["meanPlace", "place"],
  ["prizeShare", "prizes"],
] as const;

/** Each entry's record after these rounds. */
function recordsOf(job: Job, scores: Float64Array): TournamentRecord[] {
  const state = makeRunState(job, 0);
  addRounds(state.totals, job.tables, 0, scores);
  const standings = new Standings(job, state);
  return standings.subjects.map((subject) => standings.rowOf(subject).tournaments!);
}

export default async function* freezeouts({ quick }: Cut): AsyncGenerator<Figure> {
  const [poolSize, trials] = quick ? [1000, 200] : [5000, 1000];
  for (const { name, bots, ...settings } of CASES) {
    const config: Config = { seed: name, format: "freezeout", bots: bots.map((bot) => `builtin:${bot}`), ...settings };
    const { terms, entries } = loadExperiment(config);
    const run = new Run({ terms, loadedBots: await loadedBotsOf(bots, bots.length) }, `freezeouts, ${name}`);
    const job = { terms, entries, tables: [run.entries] } as unknown as Job;
    const pool = run.playTo(poolSize);
    const size = pool.length / poolSize;
    const truths = recordsOf(job, pool);
    const random = seedrandom(name);

    for (const tournaments of [100, 1000]) {
      const scores = new Float64Array(tournaments * size);
      const results = Array.from({ length: trials }, () => {
        for (let round = 0; round < tournaments; round++) {
          const from = size * Math.floor(random() * poolSize);
          scores.set(pool.subarray(from, from + size), round * size);
        }
        return recordsOf(job, scores);
      });
      for (const [key, figure] of FIGURES) {
        const covered = truths.map((truth, entry) => {
          const holds = ([low, high]: readonly [number, number]) => low <= truth[key].mean && truth[key].mean <= high;
          return (100 * results.filter((records) => holds(records[entry]![key].ci95!)).length) / trials;
        });
        yield {
          name: `${name}, ${tournaments}, ${figure}`,
          value: Math.min(...covered),
          unit: "%",
          least: quick ? 90.5 : 93,
          note: `the lowest of any bot; ${covered.at(-1)!.toFixed(2)}% for ${bots.at(-1)}, whose mean is ${truths.at(-1)![key].mean.toPrecision(3)}`,
        };
      }
    }
  }
}
