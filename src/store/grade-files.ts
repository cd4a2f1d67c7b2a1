// What `razz grade` adds to a results folder: the grade, and the value of each decision that it rests on.
import { join } from "node:path";
import * as z from "zod";
import { InputError, option } from "../base/errors.js";
import { removeFile, writeWhole } from "../files/write.js";
import type { Grade, GradedHand } from "../standings/grade.js";
import { count, readBytes, readStored } from "./stored-json.js";
import type { StoredRun } from "./stored-run.js";

const GRADE = "grade.json";
const DECISIONS = "decisions.json";

const pair = z.tuple([z.number(), z.number()]);
const choice = z.enum(["fold", "call", "raise"]);
const board = z.enum(["better", "worse"]);
const byChoice = <T extends z.ZodType>(value: T) => z.object({ fold: value, call: value, raise: value });
const cost = { times: count, bb100: z.number(), ci95: pair.nullable() };
const rates = z.object({ enters: z.number(), raises: z.number() });

const DECISION = z.object({
  step: count,
  street: count,
  cards: z.string(),
  boards: z.array(z.string()),
  board,
  pot: count,
  toCall: count,
  did: choice,
  reference: byChoice(z.number()),
  values: byChoice(z.number().nullable()),
  cost: z.number(),
  stderr: z.number(),
});

const GRADE_SCHEMA: z.ZodType<Grade> = z.object({
  format: z.literal("razz-grade/1"),
  bot: z.string(),
  against: z.string(),
  seats: count,
  seed: z.string(),
  effort: count,
  hands: count,
  decisions: count,
  bb100: z.number(),
  stderr: z.number().nullable(),
  ci95: pair.nullable(),
  intervalOver: z.enum(["hands", "matches"]),
  handsSaved: z.number().nullable(),
  streets: z.array(z.object({ street: count, ...cost })),
  spots: z.array(
    z.object({
      street: count,
      mistake: z.enum(["folds", "stays in", "checks", "bets", "only calls", "raises"]),
      description: z.string(),
      ...cost,
      boards: z.array(z.object({ board, description: z.string(), ...cost })),
    }),
  ),
  costliest: z.array(DECISION.extend({ hand: count })),
  chart: z.array(z.object({ holding: z.string(), door: z.string(), hands: count, bot: rates, reference: rates })),
  note: z.string(),
  warnings: z.array(z.string()),
});

const DECISIONS_SCHEMA = z.object({
  effort: count,
  hands: z.array(
    z.object({
      chips: z.int(),
      decisions: z.array(DECISION.extend({ stratum: count })),
      surprises: z.array(pair),
    }),
  ),
});

type Run = Pick<StoredRun, "folder" | "manifest">;

/** A folder may be overwritten by another run, so each file says which one it is of. */
function idOf({ manifest }: Run): string {
  return `${manifest.hash} ${manifest.startedAt}`;
}

function readOwn<T>(run: Run, name: string, kind: string, schema: z.ZodType<T>): T | null {
  const read = (json: Record<string, unknown>): [T | null] => [json.run === idOf(run) ? schema.parse(json) : null];
  return readStored(join(run.folder, name), kind, [read])?.[0] ?? null;
}

/** `null` if the run has not been graded. */
export function readGrade(run: Run): Grade | null {
  return readOwn(run, GRADE, "razz-grade", GRADE_SCHEMA);
}

/** `null` too if the grade is from before the run was extended, or graded at another effort, and that was stopped. */
export function readFinishedGrade(run: Run & Pick<StoredRun, "job">): Grade | null {
  const grade = readGrade(run);
  const isCurrent = grade?.hands === run.job.length && grade.effort === (readGradedHands(run) ?? grade).effort;
  return isCurrent ? grade : null;
}

export function writeGrade(run: Run, grade: Grade): void {
  writeWhole(join(run.folder, GRADE), `${JSON.stringify({ ...grade, run: idOf(run) }, null, 2)}\n`);
}

/** Whether a file of that name is there that razz did not write. One of ours that is cut off still names its format. */
function isForeign(folder: string, name: string): boolean {
  const bytes = readBytes(join(folder, name));
  return bytes !== null && bytes.length > 0 && !/"format":\s*"razz-(grade|decisions)\//.test(bytes.toString("latin1"));
}

/** For a folder that is overwritten, whose old grade would pass for the new one with anyone who opens the file. */
export function removeGrade(folder: string): void {
  for (const name of [GRADE, DECISIONS]) if (!isForeign(folder, name)) removeFile(join(folder, name));
}

/** Refuses a folder in which a grade would replace a file of the user's. */
export function refuseForeignGrade(folder: string): void {
  const name = [GRADE, DECISIONS].find((each) => isForeign(folder, each));
  if (name === undefined) return;
  throw new InputError(
    `${join(folder, name)} was not written by razz, and a grade needs that name. Move it, or choose another ${option("out")}`,
  );
}

/** A run's first hands, as many as have been graded. */
export interface GradedHands {
  readonly effort: number;
  readonly hands: GradedHand[];
}

export function readGradedHands(run: Run): GradedHands | null {
  return readOwn(run, DECISIONS, "razz-decisions", DECISIONS_SCHEMA);
}

export function writeGradedHands(run: Run, graded: GradedHands): void {
  writeWhole(join(run.folder, DECISIONS), JSON.stringify({ format: "razz-decisions/1", run: idOf(run), ...graded }));
}
