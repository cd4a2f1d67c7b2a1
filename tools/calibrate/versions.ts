// Two versions of a bot, compared in this process by the product's own dispatcher, task and stopping rule.
import { setImmediate } from "node:timers/promises";
import { Tally } from "#src/commands/compare/tally.js";
import playPairs from "#src/commands/compare/task.js";
import { loadExperiment } from "#src/experiment/load.js";
import type { LoadedBot } from "#src/match/chair.js";
import type { Fixture } from "#src/match/match.js";
import { jobOfVersions, seatingOf, Versions } from "#src/play/versions.js";
import { Dispatcher } from "#src/play/dispatcher.js";
import type { Job } from "#src/pool/job.js";
import { LoadedBots } from "#src/pool/loaded-bots.js";
import { TaskContext } from "#src/play/tasks/context.js";
import type { Outcome, Pool, Task } from "#src/pool/task.js";
import type { Estimate } from "#src/stats/interval.js";
import type { Verdict } from "#src/stats/stopping.js";
import { type BotChoice, loadedBotsOf } from "./bots.ts";

/** A round that this rules out is counted without being played: its difference is 0 either way. */
type MayDiffer = (context: TaskContext, round: number) => boolean;

export interface Pair {
  bot: BotChoice;
  baseline: BotChoice;
  opponents: BotChoice[];
  mayDiffer?: MayDiffer;
}

export interface Claim {
  margin: number;
  each?: boolean;
  workers?: number;
}

type Comparer = (
  seed: string,
  claim: Claim,
) => Promise<{ verdict: Verdict; hands: number; difference: Estimate["mean"] }>;

const MAX_HANDS = 10_000_000;

/** Bots that are loaded already, one for each entry, so that all seeds share them. */
class PreloadedBots extends LoadedBots {
  constructor(
    job: Job,
    private readonly loaded: readonly LoadedBot[],
  ) {
    // No watchdog reads this current call, which only has to be large enough.
    super(job, new Int32Array(64), () => {}, null);
  }

  override async loadTables(): Promise<void> {}

  override at(table: number, slot: number): LoadedBot {
    return this.loaded[this.job.tables[table]![slot]!]!;
  }
}

class SkippingContext extends TaskContext {
  private deals = 0;

  constructor(
    bots: LoadedBots,
    private readonly mayDiffer: MayDiffer,
  ) {
    super(bots);
  }

  override fixture(task: Task, round: number, table: number): Fixture {
    // The bot's table comes first, and the baseline's takes the same answer.
    if (table === 0) this.deals = this.mayDiffer(this, round) ? task.deals : 0;
    return { ...super.fixture(task, round, table), deals: this.deals };
  }
}

/** Stands in for threads: of the tasks that so many workers would have under way, they end in a scrambled order. */
class ScrambledPool implements Pool {
  readonly taskMs: number;
  private waiting: { task: Task; settle: (outcome: Outcome) => void }[] = [];
  private turn = 0;

  constructor(
    private readonly context: TaskContext,
    readonly workers: number,
  ) {
    // Each count of workers also cuts the rounds into other tasks.
    this.taskMs = 20 / workers ** 2;
  }

  run(task: Task): Promise<Outcome> {
    return new Promise((settle) => {
      this.waiting.push({ task, settle });
      void setImmediate().then(() => this.playOne());
    });
  }

  async close(): Promise<void> {
    this.waiting = [];
  }

  private async playOne(): Promise<void> {
    if (this.waiting.length === 0) return;
    const { task, settle } = this.waiting.splice(this.turn++ % Math.min(this.workers, this.waiting.length), 1)[0]!;
    settle(await this.context.perform(task, playPairs));
  }
}

/** A function that compares `bot` with `baseline`, heads-up against each of the `opponents`, on any seed. */
export async function openComparison({ bot, baseline, opponents, mayDiffer = () => true }: Pair): Promise<Comparer> {
  // The experiment's own bots never play: these sit in their place.
  const loadedBots = await loadedBotsOf([bot, ...opponents, bot, baseline], opponents.length + 3);
  const experiment = loadExperiment({
    seed: 1,
    format: "gauntlet",
    hands: MAX_HANDS,
    dealsPerMatch: 100,
    bots: ["builtin:call", ...opponents.map(() => "builtin:raise")],
  });
  const seating = await seatingOf(experiment, experiment.entries[0]!, "compare");
  const unseeded = jobOfVersions(seating, [seating.job.entries[0]!, seating.job.entries[0]!]);
  return async (seed, { margin, each = false, workers = 1 }) => {
    const job = { ...unseeded, terms: { ...unseeded.terms, seed } };
    const pool = new ScrambledPool(new SkippingContext(new PreloadedBots(job, loadedBots), mayDiffer), workers);
    const versions = new Versions(seating, new Dispatcher(job, pool), {});
    const tally = new Tally(seating, { expect: "not-worse", margin, each, onUndecided: null });
    await versions.checked(() => tally.play(versions));
    await pool.close();
    const { hands, difference } = tally.figures;
    return { verdict: tally.verdict, hands, difference };
  };
}
