// The newest version of each JSON file of a results folder. A stored key never changes its meaning.
import * as z from "zod";
import { ENTRY_KEYS, LIMIT_KEYS, RUN_KEYS, TERM_KEYS } from "../experiment/schema.js";
import type { Summary } from "../standings/summary.js";

const count = z.int().min(0);
const positive = z.int().min(1);
const amount = z.number().positive();
const numbers = z.array(z.number());
const names = z.array(z.string());
const hashes = z.record(z.string(), z.string());
const faultKind = z.enum(["error", "answer", "timeout", "memory", "exit", "budget"]);

const rules = z.object({
  ante: count,
  smallBet: positive,
  bigBet: positive,
  bringIn: positive,
  bringInTie: z.enum(["position", "suit"]),
  cap: z.union([positive, z.literal("none")]),
  stack: z.union([positive, z.array(positive), z.literal("deep")]),
});

export const TERMS = z.object({
  seed: z.string(),
  streams: z.literal([1, 2]),
  seats: z.int().min(2).max(8),
  ...TERM_KEYS.stored.shape,
  rules,
  levels: z.array(z.object({ hands: positive, rules })).default([]),
  payouts: numbers.default([]),
  start: z.array(z.array(count.nullable())),
});

export const STORED_ENTRY = z.object({
  name: z.string(),
  params: z.unknown(),
  /** The same as JSON text. A formatter may sort the keys above, and a bot can see their order. */
  paramsText: z.string(),
  /** An index into `bots`. */
  bot: count,
  ...ENTRY_KEYS.stored.shape,
});

/** A packed bot, with hashes in place of contents. */
export const STORED_BOT = z.object({
  kind: z.enum(["module", "sandbox", "command", "sandboxed-command"]),
  /** Both are relative to the results folder, and `null` for a built-in bot. */
  root: z.string().nullable(),
  cwd: z.string().nullable(),
  main: z.string(),
  command: names,
  code: z.string(),
  sourceMap: z.string(),
  sources: hashes,
  files: hashes,
  found: hashes,
  unstored: hashes,
  surroundings: hashes.default({}),
  problem: z.string().nullable(),
});

export const STORED_CONFIG = TERMS.extend({
  ...LIMIT_KEYS.stored.shape,
  ...RUN_KEYS.stored.shape,
  /** Hands at each table; in a freezeout, tournaments. */
  length: positive,
  entries: z.array(STORED_ENTRY),
  tables: z.array(z.array(count)),
  reused: z
    .object({
      hash: z.string(),
      digest: z.string(),
      places: z.array(positive.nullable()).readonly(),
      decks: z.array(count).readonly().nullable(),
    })
    .optional(),
});

const address = z.object({
  table: positive,
  hand: positive,
  tournament: positive.optional(),
  rotation: positive.optional(),
});

export const MANIFEST_SCHEMA = z.object({
  name: z.string(),
  /** Names the experiment in its checkpoint and its record. It is worked out once, and then only copied. */
  hash: z.string(),
  versions: z.object({
    razz: z.string(),
    node: z.string(),
    /** Of the adjusted estimator, or `null` if the run does not use it. */
    luck: positive.nullable(),
    /** For each entry that is a trained built-in bot, the first lines of its strategies. */
    strategies: z.record(z.string(), names).default({}),
  }),
  shard: z
    .object({ index: positive, count: positive.max(100_000) })
    .refine(({ index, count }) => index <= count)
    .nullable(),
  precision: amount.nullable(),
  lengthFromFlag: z.boolean(),
  startedAt: z.string(),
  writtenAt: z.string(),
  /** Spent in play, start-up left out, before and after any resuming. */
  seconds: z.number(),
  workers: count,
  handsPerSecond: z.number().nullable(),
  /** Each bot's share of the threads' time, by sampling. What is left is the arena's own. */
  timeShare: z.record(z.string(), z.number()),
  /** How often each bot was asked to act, in the repeat check too, and the mean time from a call to its answer. */
  decisions: z.record(z.string(), z.object({ calls: count, msPerDecision: z.number().nullable() })),
  /** The bots that do not repeat themselves. */
  unrepeatable: names,
  /** The fault that stopped the run, every breakdown, and each bot's earliest other fault. */
  faults: z.array(
    z.object({
      bot: z.string(),
      kind: faultKind,
      message: z.string(),
      address: address.nullable(),
      where: z.string().nullable(),
    }),
  ),
  config: STORED_CONFIG,
  bots: z.array(STORED_BOT),
});

/** A sum too large for a double is written as text. */
const sums = z.array(z.union([z.number(), z.string().regex(/^-?\d+$/)]));

const totals = z.object({
  rounds: count,
  hands: numbers,
  digests: numbers,
  counts: numbers,
  extremes: numbers,
  nonZero: numbers,
  sums,
  tableProducts: sums,
  entryProducts: sums,
  /** Each block is its index, its rounds and its sums. */
  timeline: z.object({ width: positive, blocks: z.array(z.tuple([count, count, numbers])) }),
});

const fault = z.object({
  entry: count,
  call: z.object({ round: count, table: count, rotation: count, hand: z.int(), step: count, slot: count }).nullable(),
  kind: faultKind,
  message: z.string(),
  where: z.string().nullable(),
  detail: z.string().optional(),
});

const probes = z.array(
  z.object({ round: count, table: count, fresh: z.boolean(), rotation: count, slot: count, moves: z.string() }),
);

export const STORED_BOT_LOG = z.object({
  breakdowns: z.array(fault),
  unloadable: z.array(fault),
  firstFaults: z.array(fault),
  unrepeatable: z.array(count),
  fresh: z.array(count),
  selfContained: z.array(count).default([]),
  needOwnFolder: z.array(count).default([]),
  joined: z.boolean(),
  warnings: z.record(z.string(), z.string()).default({}),
  outByShard: z.array(count).optional(),
  meter: z.object({ ticks: count, calls: numbers, samples: numbers, waitedMs: numbers }),
});

const short = z.object({ deals: positive, totals }).nullable();

/** The `ledger` of a checkpoint. */
export const STORED_STATE = z.object({
  /** The manifest's `hash`. */
  experiment: z.string(),
  from: count,
  totals,
  short,
  kept: z
    .object({ tables: z.array(count), totals, short, breakdowns: z.array(fault), firstFaults: z.array(fault) })
    .optional(),
  keptHands: count.optional(),
  conduct: STORED_BOT_LOG,
  probes,
  unasked: probes,
  recordBytes: count,
  stoppedBy: fault.nullable(),
  seconds: z.number(),
});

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

export const SUMMARY_SCHEMA: z.ZodType<Summary> = z.object({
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

export type Manifest = z.infer<typeof MANIFEST_SCHEMA>;
export type StoredBot = z.infer<typeof STORED_BOT>;
export type StoredRunState = z.infer<typeof STORED_STATE>;
export type StoredTotals = z.infer<typeof totals>;
