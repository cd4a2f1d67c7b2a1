// What each key of a config may hold. A `preprocess` step takes the ways in which people type a value to the one that
// zod checks, and an error text finishes the sentence "KEY must be ...".
import * as z from "zod";
import { InputError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { parseBytes, parseCount, parseDuration } from "../base/quantities.js";
import { fold, listOf } from "../base/spelling.js";
import { MAX_BETS, MAX_STACK, type RuleSettings } from "../game/rules.js";
import type { Format } from "../match/terms.js";
import type { BotConfig, Config } from "./config.js";
import { MAX_ENTRIES, MAX_TABLES, PAIRINGS } from "./tables.js";
import { isMapping, textOf } from "./problems.js";

export const MAX_NAME = 64;
const MAX_LENGTH = 1e12;
/** With these two, the number of a tournament's hand stays below the 2^28 that the dealer can key. */
const MAX_LEVELS = 100;
const MAX_LEVEL_HANDS = 1_000_000;

const TRUTHS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/**
 * Reads a single value from its text. A parser's complaint has no subject: whoever catches it puts the key first.
 * `type` is what an editor should accept, if that is more than the schema does.
 */
function fromText<T extends z.ZodType>(parse: (text: string, what: string) => unknown, schema: T, ...type: string[]) {
  const read = (value: unknown): unknown => (textOf(value) === undefined ? value : parse(textOf(value)!, ""));
  return z.preprocess(read, type.length > 0 ? schema.meta({ type }) : schema);
}

function whole(least: number, most: number, or = "") {
  // Worded only when it is needed, since the first `toLocaleString` takes longer than all the rest of a config.
  const wrong = { error: () => `a whole number from ${least} to ${most.toLocaleString("en")}${or}` };
  const asText = { type: ["integer", "string"], pattern: "^[0-9][0-9_,.eE+' ]*[kKmMbB]?$" };
  return z.int(wrong).min(least, wrong).max(most, wrong).meta(asText);
}

function count(least: number, most: number) {
  return fromText((text, what) => (text.startsWith("-") ? text : parseCount(text, what, 0)), whole(least, most));
}

function countOr<const Word extends string>(word: Word, most: number) {
  const error = `a whole number or "${word}"`;
  return fromText(
    (text, what) => (fold(text) === word ? word : /^\s*\+?\d/.test(text) ? parseCount(text, what, 0) : text),
    z.union([whole(1, most, `, or "${word}"`), z.literal(word)], { error }),
  );
}

function keyword<const Words extends readonly [string, ...string[]]>(...words: Words) {
  const error = listOf(words, "or");
  return fromText((text) => words.find((word) => fold(word) === fold(text)), z.enum(words, { error }));
}

/** Text for which `test` holds. */
function string(error: string, test: RegExp) {
  return z.string({ error }).refine((typed) => test.test(typed), error);
}

function list<T extends z.ZodType>(item: T, most: number) {
  return z.array(item).meta({ maxItems: most });
}

const text = (error: string) => fromText(String, z.string({ error }).regex(/\S/, error));
/** Text that may be empty, or look like a number. */
const anyText = (error: string) => fromText(String, z.string({ error }), "string", "number", "boolean");
const truth = fromText((typed) => TRUTHS.get(fold(typed)), z.boolean({ error: "true or false" }));
const duration = fromText(parseDuration, z.number({ error: "a time, such as 10s" }), "number", "string");
const bytes = z.number({ error: "a size, such as 2GB" }).min(64 * 2 ** 20, "at least 64MB");
const memory = fromText(parseBytes, bytes, "number", "string");

const NAME = new RegExp(`^[^\\p{Cc}\\p{Cs}]{1,${MAX_NAME}}$`, "u");
const nameText = string(`1 to ${MAX_NAME} characters of text, with no control characters`, NAME);
const nameForEditors = { type: ["string", "number"], minLength: 1, maxLength: MAX_NAME };
const name = fromText((typed) => typed.normalize().trim(), nameText.meta(nameForEditors));

const seedError = "text or a whole number, on one line and of at most 10,000 characters";
const seedText = string(seedError, /^(?=.*\S)[^\p{Cc}\p{Cs}]*$/su).max(10_000, seedError);
const seed = z.preprocess(parseSeed, seedText.meta({ type: ["string", "integer"] }));

function parseSeed(value: unknown): unknown {
  if (typeof value === "number" && !Number.isSafeInteger(value))
    throw new InputError(` is ${value}, which is not an exact whole number. Give it as text, or as a bigint`);
  return typeof value === "boolean" ? value : textOf(value)?.normalize();
}

const payoutError = "an amount or a percentage, such as 50 or 50%";
const amount = z.string({ error: payoutError }).regex(/^[0-9.][0-9_,.eE+'-]*\s?[kKmMbB%]?$/, payoutError);
const payout = fromText((typed) => typed.trim(), amount, "number", "string");

const stakes = {
  ante: count(0, MAX_STACK).optional().describe("Paid by everyone before the deal."),
  smallBet: count(1, MAX_STACK).optional().describe("The size of a bet on third and fourth street."),
  bigBet: count(1, MAX_STACK).optional().describe("The size of a bet on fifth, sixth and seventh street."),
  bringIn: count(1, MAX_STACK).optional().describe("The forced bet, from 1 to smallBet."),
};

const preset = keyword("classic", "casino");
export const RULES = z.strictObject({
  preset: preset.optional().describe("The defaults of the other settings. Default: classic."),
  ...stakes,
  bringInTie: keyword("position", "suit").optional().describe("Who brings in when door cards tie in rank."),
  cap: countOr("none", MAX_BETS).optional().describe("Full bets allowed on one street. Default: 4."),
  stack: z
    .union([countOr("deep", MAX_STACK), list(count(1, MAX_STACK), 8)])
    .optional()
    .describe("Chips for every seat, or a list by seat. Default: deep, or 50 big bets in a freezeout."),
});

const level = z.strictObject({ hands: count(1, MAX_LEVEL_HANDS).describe("How long the level lasts."), ...stakes });

/** A key with a default, which is given as a user would type it. A folder stored without the key has that default. */
function key<Value extends z.ZodType, Usual extends string | null, const As extends string | undefined = undefined>(
  schema: z.ZodPreprocess<Value>,
  usual: Usual,
  about: string,
  storedAs?: As,
) {
  const stored = usual === null ? schema.out.nullable() : schema.out;
  const value = (): unknown => (usual === null ? null : schema.parse(usual));
  return {
    typed: schema.optional().describe(usual === null ? about : `${about} Default: ${usual}.`),
    stored: (stored as z.ZodType).default(value) as z.ZodType<z.output<Value> | Extract<Usual, null>>,
    storedAs: storedAs as NoInfer<As>,
  };
}

type Key = { readonly typed: z.ZodType; readonly stored: z.ZodType; readonly storedAs: string | undefined };
type StoredName<Own, As> = As extends string ? As : Own;

/** Keys that travel together, from the config to the job and the manifest, with no code that names any one of them. */
function group<Keys extends Record<string, Key>>(keys: Keys) {
  const each = (pair: (name: string, key: Key) => [string, unknown]): unknown =>
    Object.fromEntries(Object.entries(keys).map(([name, key]) => pair(name, key)));
  const stored = z.object(
    each((name, key) => [key.storedAs ?? name, key.stored]) as {
      [K in keyof Keys as StoredName<K & string, Keys[K]["storedAs"]>]: Keys[K]["stored"];
    },
  );
  return {
    typed: each((name, key) => [name, key.typed]) as { [K in keyof Keys]: Keys[K]["typed"] },
    stored,
    /** The values of checked settings, with the defaults filled in. */
    of: (settings: Readonly<Record<string, unknown>>) =>
      stored.parse(each((name, key) => [key.storedAs ?? name, settings[name]])),
  };
}

/** These bear on the results, so they are part of the terms and of an experiment's identity. */
export const TERM_KEYS = group({
  format: key(keyword(...(Object.keys(PAIRINGS) as [Format, ...Format[]])), "table", "Who meets whom."),
  duplicate: key(truth, "true", "Plays each deal in every rotation of the entries."),
  dealsPerMatch: key(count(1, 1_000_000), "100", "How many deals a player lives for."),
  estimator: key(keyword("adjusted", "plain"), "adjusted", "adjusted takes out the cards' luck."),
  onFault: key(
    keyword("stop", "fold"),
    "stop",
    "What a bot's fault does. A glob of folders makes it fold, unless it is given.",
  ),
});

/** The job has these at its top level. They change no play and no score. */
export const RUN_KEYS = group({
  record: key(truth, "false", "Stores the actions at every table."),
  rankBy: key(keyword("mean", "runoff", "nash"), "mean", "How the entries are ranked."),
});

/** What a bot may use before it is stopped. */
export const LIMIT_KEYS = group({
  timeout: key(duration, "10s", "For one decision.", "timeoutMs"),
  loadTimeout: key(duration, "60s", "For loading one bot.", "loadTimeoutMs"),
  memoryLimit: key(memory, "1GB", "For each worker, with all of its bots.", "memoryBytes"),
});

/** Each entry has these. */
export const ENTRY_KEYS = group({
  repeatable: key(truth, "true", "false: it gets fresh cards, and one call for each decision."),
  concurrency: key(count(1, 256), null, "How many calls to it are in flight at once on one machine."),
  version: key(anyText("text"), null, "Any text. It is your word that nothing but the bot's parts has changed."),
});

/** One for the unit of each kind of match. */
export const LENGTH_KEYS = group({
  hands: key(count(1, MAX_LENGTH), "100k", "Hands at each table, such as 250k or 1M."),
  tournaments: key(count(1, MAX_LENGTH), "1000", "Freezeout only: tournaments at each table."),
});

const botPath = text("a path, a glob or builtin:NAME");
const bot = z.strictObject({
  name: name.optional().describe("Default: the name of its file or folder."),
  path: botPath.optional().describe("A module, a folder with an entry.yaml, a glob or builtin:NAME."),
  command: list(anyText("text"), 1000).optional().describe("A program and its arguments, run with no shell."),
  build: list(anyText("text"), 1000).optional().describe("A command that makes the bot before play, such as [make]."),
  params: z
    .unknown()
    .refine(isMapping, "a mapping, such as { enterWith: 8 }")
    .meta({ type: "object" })
    .optional()
    .describe("Any JSON, handed to the bot as it is."),
  files: list(text("a path"), 1000).optional().describe("Data that is part of the bot."),
  sandbox: truth.optional().describe("Keeps the bot from the network, and from all files but its own."),
  ...ENTRY_KEYS.typed,
} satisfies Record<keyof BotConfig, z.ZodType>);

/** What the file in an entry's own folder may say. All else is the organiser's to set. */
export const ENTRY_FILE = bot.pick({ path: true, command: true, params: true, files: true });

export const CONFIG = z.strictObject({
  $schema: text("text").optional().describe("For editors; ignored."),
  name: name.optional().describe("Default: the file's name."),
  seed: seed.optional().describe("Text or a whole number of any size. Default: 128 new bits."),
  ...LENGTH_KEYS.typed,
  ...TERM_KEYS.typed,
  seats: count(2, 8).optional().describe("The size of a table. Default: 2, or in a freezeout all entries, up to 8."),
  tables: count(1, MAX_TABLES).optional().describe("Plays a seeded, balanced sample of this many tables."),
  ...RUN_KEYS.typed,
  ...LIMIT_KEYS.typed,
  rules: z.union([preset, RULES]).optional().describe("A preset, alone or with any settings that differ from it."),
  levels: list(level, MAX_LEVELS).optional().describe("Freezeout only: how the stakes rise."),
  payouts: list(payout, 8).optional().describe("Freezeout only: prizes by place. Default: the winner takes all."),
  start: list(anyText('cards in quotes, such as "?? K"'), 8)
    .optional()
    .describe('Cards that every deal starts from, by seat: ["A2 3", "?? K"].'),
  bots: list(z.union([botPath, bot]), MAX_ENTRIES).describe("The entries."),
} satisfies Record<keyof Config, z.ZodType>);

/** Each value is right by itself. One that was wrong is `undefined`, like one that was left out. */
export type Checked<T> = T extends readonly (infer Item)[]
  ? readonly Checked<Item>[]
  : T extends object
    ? { readonly [K in keyof T]?: Checked<T[K]> }
    : T;

export type BotSettings = Checked<z.output<typeof bot>>;

/** A preset's name, and a bot's path, are in the longer form that they stand for. */
export type Settings = Omit<Checked<z.output<typeof CONFIG>>, "rules" | "bots"> & {
  readonly rules?: RuleSettings;
  readonly bots?: readonly BotSettings[];
};

const anyNumber = z.number({ error: "a number" });
const chance = z.number({ error: "a number from 0 to 1" }).min(0).max(1);
const rank = whole(1, 13);
const effort = whole(1, 1_000_000);

/** The `Params` of each built-in bot that has any. The bots take them on trust, as they come. */
export const BUILT_IN_PARAMS: Readonly<Record<string, Readonly<Record<string, z.ZodType>>>> = {
  tight: { enterWith: anyNumber, raiseWith: anyNumber, steal: chance, patience: anyNumber },
  loose: { enterWith: rank, raiseWith: rank, bluff: chance, chaseTo: rank },
  equity: { effort },
  cfr: { effort },
  solver: { effort },
  adaptive: { learn: z.boolean({ error: "true or false" }), effort },
};

/** The JSON Schema of a config, for editors. It knows each key and keyword in its usual spelling. */
export function configSchema(): JsonObject {
  const schema = z.toJSONSchema(CONFIG.meta({ title: "Razz Arena experiment" }), { io: "input", target: "draft-7" });
  return JSON.parse(JSON.stringify(schema)) as JsonObject;
}
