// A training run from start to finish: batches on every thread, checkpoints, progress, and the strategy file.
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Worker } from "node:worker_threads";
import { InputError } from "../../src/base/errors.ts";
import { makeFolder, writeWhole } from "../../src/files/write.ts";
import { keyOf } from "../../src/game/keys.ts";
import { note, print } from "../../src/output/command.ts";
import { ProgressMeter } from "../../src/output/progress.ts";
import { counted, formatCount, formatPercent, printable } from "../../src/output/text.ts";
import { loadCheckpoint, type Run, saveCheckpoint, sha256Of } from "./checkpoint.ts";
import type { Recipe } from "./recipe.ts";
import type { Order, WorkerData } from "./worker.ts";

const CHECKPOINT_MS = 60_000;

export interface Training {
  readonly seed?: string;
  readonly deals?: number;
  readonly batch?: number;
  readonly workers: number;
  readonly out: string;
  readonly checkpoint: string;
  readonly resume?: boolean;
  readonly force?: boolean;
}

/** The threads of a run. Which thread takes which piece of an order changes nothing in the result. */
class Crew {
  private readonly taken = new Int32Array(new SharedArrayBuffer(4));
  private readonly workers: Worker[];

  constructor(threads: number, shared: Pick<WorkerData, "recipe" | "memory" | "key">) {
    this.workers = Array.from({ length: threads }, (_, thread) => {
      const workerData: WorkerData = { ...shared, thread, taken: this.taken };
      return new Worker(new URL("./worker.js", import.meta.url), { workerData });
    });
  }

  async carryOut(order: Order): Promise<void> {
    Atomics.store(this.taken, 0, 0);
    for (const worker of this.workers) worker.postMessage(order);
    await Promise.all(this.workers.map((worker) => once(worker, "message")));
  }

  async dismiss(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.terminate()));
  }
}

/** Trains, and writes the strategy. Stopped by the signal, it keeps its work in the checkpoint and returns false. */
export async function train(recipe: Recipe, training: Training, signal: AbortSignal): Promise<boolean> {
  const { workers, out, checkpoint } = training;
  if (existsSync(out) && !statSync(out).isFile()) throw new InputError(`--out ${out} is not a file. Name a file`);
  if (out === checkpoint) throw new InputError("--out and --checkpoint are the same file. Name two");
  for (const path of [out, checkpoint]) makeFolder(dirname(path));
  const memory = recipe.makeMemory(workers);
  const run = begin(recipe, training, memory.ledger);
  recipe.prepare(memory);
  const save = (): void => saveCheckpoint(checkpoint, run, memory.ledger);
  const deals = counted(run.batches * run.dealsPerBatch, "deal");
  note(`Training ${recipe.name} on ${deals}, seed ${run.seed}, ${counted(workers, "worker")}`);

  const crew = new Crew(workers, { recipe: recipe.name, memory, key: keyOf(run.seed, "training") });
  const meter = new ProgressMeter("deals");
  let savedAt = Date.now();
  try {
    while (run.done < run.batches && !signal.aborted) {
      const batch = { number: run.done + 1, deals: run.dealsPerBatch };
      for (const step of recipe.stepsOf(batch)) await crew.carryOut({ step, batch });
      run.done++;
      meter.onProgress({ share: run.done / run.batches, hands: run.done * run.dealsPerBatch, workers });
      if (Date.now() - savedAt < CHECKPOINT_MS) continue;
      save();
      savedAt = Date.now();
    }
  } finally {
    meter.stop();
    await crew.dismiss();
  }
  save();
  if (run.done < run.batches) {
    note(`Stopped at ${formatPercent(run.done / run.batches)}, and saved in ${checkpoint}. Add --resume to go on`);
    return false;
  }
  const strategy = recipe.strategyOf(memory);
  writeWhole(out, strategy);
  print(`${printable(out)}: ${counted(strategy.length, "byte")}, SHA-256 ${sha256Of(strategy)}`);
  return true;
}

/** A new run, or the checkpoint's, whose ledger is then read into `ledger`. */
function begin(recipe: Recipe, training: Training, ledger: Float32Array): Run {
  const { seed, deals, batch, checkpoint, resume, force } = training;
  const { name, shipped, mostBatch } = recipe;
  if (batch !== undefined && batch > mostBatch) {
    throw new InputError(`--batch may be at most ${formatCount(mostBatch)}, not ${formatCount(batch)}`);
  }
  if (!resume) {
    const earlier = existsSync(checkpoint) && !force ? loadCheckpoint(checkpoint).run : null;
    if (earlier && earlier.done < earlier.batches) {
      throw new InputError(`${checkpoint} holds an unfinished run. Go on with --resume, or start again with --force`);
    }
    const dealsPerBatch = batch ?? shipped.dealsPerBatch;
    const batches = Math.ceil((deals ?? shipped.deals) / dealsPerBatch);
    return { recipe: name, seed: seed ?? shipped.seed, dealsPerBatch, batches, done: 0 };
  }
  const { run, ledger: stored } = loadCheckpoint(checkpoint);
  if (run.recipe !== name) throw new InputError(`${checkpoint} is a run of ${run.recipe}, not ${name}. Name that one`);
  if ((seed ?? run.seed) !== run.seed || (batch ?? run.dealsPerBatch) !== run.dealsPerBatch) {
    throw new InputError(`${checkpoint} has seed ${run.seed} and batch ${run.dealsPerBatch}. Leave out those flags`);
  }
  const batches = deals === undefined ? run.batches : Math.ceil(deals / run.dealsPerBatch);
  if (batches < run.done) {
    throw new InputError(`${checkpoint} is already at ${counted(run.done * run.dealsPerBatch, "deal")}. Raise --deals`);
  }
  const learned = stored.length === ledger.length ? stored : recipe.migrate?.(stored, run.done * run.dealsPerBatch);
  if (!learned)
    throw new InputError(`${checkpoint}: the checkpoint is of another abstraction. Start again with --force`);
  if (learned !== stored) note(`${checkpoint} is of an earlier abstraction. The run goes on from a fit to its play`);
  ledger.set(learned);
  return { ...run, batches };
}
