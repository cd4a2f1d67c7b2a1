// The schema of summary.json, with its reader and its writer.
import { join } from "node:path";
import * as z from "zod";
import { writeWhole } from "../files/write.js";
import type { Summary } from "../standings/summary.js";
import { count, names, positive, readStored } from "./stored-json.js";

export const SUMMARY = "summary.json";

const interval = z.tuple([z.number(), z.number()]).nullable();
const estimate = z.object({ mean: z.number(), stderr: z.number().nullable(), ci95: interval });
const winnings = z.object({ bb100: z.number().nullable(), stderr: z.number().nullable(), ci95: interval });
const slice = z.object({ hands: count, chips: z.number() });

const row = z.object({
  name: z.string(),
  status: z.enum(["ok", "disqualified"]),
  reason: z.string().optional(),
  hands: count,
  chips: z.number(),
  ...winnings.shape,
  raw: winnings,
  winRate: z.number(),
  tournaments: z
    .object({ played: count, wins: count, winShare: estimate, meanPlace: estimate, prizeShare: estimate })
    .optional(),
  tiedWith: names,
  faults: count,
  style: z
    .object({
      enters: z.number(),
      raises: z.number(),
      showdowns: z.number(),
      showdownWins: z.number().nullable(),
      byStreet: z.array(slice),
      byDoor: z.array(slice),
      early: slice,
      late: slice,
    })
    .optional(),
});

const place = z.object({
  name: z.string(),
  place: positive,
  score: z.number(),
  mix: z.number().optional(),
  held: z.number().nullable(),
  range: z.tuple([positive, positive]).nullable(),
});

const opponent = z.object({
  name: z.string(),
  hands: count,
  chips: z.number(),
  lead: estimate,
  result: z.enum(["wins", "loses", "undecided"]),
});

const SUMMARY_SCHEMA: z.ZodType<Summary> = z.object({
  format: z.literal("razz-summary/1"),
  statisticsVersion: positive.optional(),
  seed: z.string(),
  estimator: z.enum(["adjusted", "plain"]),
  complete: z.boolean(),
  reproducible: z.boolean(),
  hands: count,
  rounds: count,
  digest: z.string(),
  handsSaved: z.number().nullable(),
  freshCards: names.optional(),
  warnings: names,
  bots: z.array(row),
  ranking: z
    .object({ by: z.enum(["mean", "runoff", "nash"]), places: z.array(place), runoffWinner: z.string().optional() })
    .optional(),
  reused: z.object({ digest: z.string(), places: z.array(z.object({ name: z.string(), place: positive })) }).optional(),
  gauntlet: z.object({ bot: z.string(), opponents: z.array(opponent) }).optional(),
  headsUp: z
    .object({
      beats: z.array(z.object({ name: z.string(), others: names })),
      cycles: z.array(names),
      farming: z.object({ winner: z.string(), weakest: z.string(), otherwise: z.string() }).nullable(),
    })
    .optional(),
  tables: z.array(z.object({ table: positive, hands: count, bots: z.array(row) })),
});

export function readSummary(folder: string): Summary | null {
  return readStored(join(folder, SUMMARY), "razz-summary", [(json) => SUMMARY_SCHEMA.parse(json)]);
}

export function writeSummary(folder: string, summary: Summary): void {
  writeWhole(join(folder, SUMMARY), `${JSON.stringify(SUMMARY_SCHEMA.parse(summary), null, 2)}\n`);
}
