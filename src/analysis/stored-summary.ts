import { existsSync } from "node:fs";
import { InputError } from "../game/errors.js";
import { readRun, type StoredRun } from "../runner/folder/stored-run.js";
import { nextRound } from "../runner/ledger.js";
import type { Summary } from "../runner/summary.js";
import { runFolderAt } from "./hand-source.js";

/** A results folder with its summary. That of a run which was killed is made from its checkpoint. */
export async function readResults(path: string): Promise<StoredRun & { readonly summary: Summary }> {
  const folder = runFolderAt(path);
  if (folder === null && existsSync(path))
    throw new InputError(`${path} is a file. Give a results folder, which razz run makes`);
  const run = readRun(folder ?? path);
  const { job, ledger } = run;
  const isBehind = ledger !== null && run.summary?.rounds !== nextRound(ledger) - ledger.from;
  const summary = isBehind ? (await import("../runner/summarize.js")).summarize(job, ledger) : run.summary;
  if (!summary?.hands)
    throw new InputError(`${run.folder} holds no results yet. Go on with the run: razz run CONFIG --resume`);
  return { ...run, summary };
}
