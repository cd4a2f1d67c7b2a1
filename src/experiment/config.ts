import type { JsonObject } from "../base/json.js";
import type { Format } from "../match/terms.js";

/** A whole number, or text such as `"250k"`, `"1.5M"` or `"1,000,000"`. */
type Count = number | string;

/** An experiment, as its YAML file gives it. Only `bots` is required. */
export interface Config {
  /** For editors; ignored. */
  readonly $schema?: string;
  /** Default: the file's name, or `"experiment"` for an object. */
  readonly name?: string;
  /** Text or a whole number of any size; `42` and `"42"` are one seed. Default: 128 new bits. */
  readonly seed?: string | number | bigint;
  /** Hands at each table, rounded up to whole deals. Not in a freezeout. Default: 100,000. */
  readonly hands?: Count;
  /** Tournaments at each table. Freezeout only. Default: 1,000. */
  readonly tournaments?: Count;
  /** Default: `"table"`, which seats every entry at one table. */
  readonly format?: Format;
  /** The size of a table, 2 to 8. Default: 2, or in a freezeout all the entries, up to 8. */
  readonly seats?: Count;
  /** Plays a seeded, balanced sample of this many tables. Default: all of them. */
  readonly tables?: Count;
  /** Whether each deal is played in every rotation of the entries. Default: `true`. */
  readonly duplicate?: boolean;
  /** How many deals a player lives for. Default: 100. */
  readonly dealsPerMatch?: Count;
  /** Default: `"adjusted"`, which takes the luck of the cards out. */
  readonly estimator?: "adjusted" | "plain";
  /** What a bot's fault does. Default: `"stop"`, or `"fold"` if a glob lists entries' folders. */
  readonly onFault?: "stop" | "fold";
  /** Stores the actions at every table, so that no bot is needed to see a hand again. Default: `false`. */
  readonly record?: boolean;
  /** `"runoff"` drops the last and scores the rest again; `"nash"` scores against the equilibrium mix. Default: `"mean"`. */
  readonly rankBy?: "mean" | "runoff" | "nash";
  /** For one decision, such as `"500ms"`. A number is seconds. Default: `"10s"`. */
  readonly timeout?: number | string;
  /** For loading one bot. Default: `"60s"`. */
  readonly loadTimeout?: number | string;
  /** For each worker, with all of its bots. A number is bytes. Default: `"1GB"`. */
  readonly memoryLimit?: number | string;
  /** The name of a preset, or a {@link RulesConfig}. Default: `"classic"`. */
  readonly rules?: RulesConfig["preset"] | RulesConfig;
  /** How the stakes rise. Freezeout only. They go on rising after the last level. */
  readonly levels?: readonly LevelConfig[];
  /** Prizes by place, as amounts or as percentages (`"50%"`). Freezeout only. Default: the winner takes all. */
  readonly payouts?: readonly (number | string)[];
  /** Cards that every deal starts from, by seat and in the order dealt: `["A2 3", "?? K"]`. Not in a freezeout. */
  readonly start?: readonly string[];
  /** Each is a path, a glob, `"builtin:NAME"` or a {@link BotConfig}. */
  readonly bots: readonly (string | BotConfig)[];
}

/** The stakes, in chips. */
interface Stakes {
  readonly ante?: Count;
  readonly smallBet?: Count;
  readonly bigBet?: Count;
  readonly bringIn?: Count;
}

/** A preset, and any settings that differ from it. */
export interface RulesConfig extends Stakes {
  /** Default: `"classic"`. */
  readonly preset?: "classic" | "casino";
  readonly bringInTie?: "position" | "suit";
  /** Full bets allowed on one street, or `"none"`. Default: 4. */
  readonly cap?: Count;
  /** Chips for every seat, a list by seat, or `"deep"`. Default: deep, or 50 big bets in a freezeout. */
  readonly stack?: Count | readonly Count[];
}

/** One level of a freezeout. Stakes that it leaves out keep their proportion to the small bet. */
export interface LevelConfig extends Stakes {
  /** How long it lasts. */
  readonly hands: Count;
}

/** One entry, or many if `path` is a glob. It has either a `path` or a `command`. */
export interface BotConfig {
  /** Default: the name of its file or folder. */
  readonly name?: string;
  /** A module, a folder with an `entry.yaml`, a glob or `"builtin:NAME"`. */
  readonly path?: string;
  /** A program and its arguments, run with no shell. */
  readonly command?: readonly string[];
  /** A command that makes the bot, such as `["make"]`. It runs in the config's folder before play, with no shell. */
  readonly build?: readonly string[];
  /** Handed to the bot as they are. */
  readonly params?: JsonObject;
  /** Data that is part of the bot. */
  readonly files?: readonly string[];
  /** Keeps the bot from the network, and from all files but its own. A command needs bubblewrap. Default: `false`. */
  readonly sandbox?: boolean;
  /** `false` says that it does not repeat itself: it gets fresh cards, and one call for each decision. Default: `true`. */
  readonly repeatable?: boolean;
  /** How many calls to it are in flight at once on one machine, up to 256. Default: as many as there are matches. */
  readonly concurrency?: Count;
  /** Any text, which is part of the bot's hash. It is your word that nothing but the bot's parts has changed. */
  readonly version?: string | number;
}

/** What the command line, or a caller, puts in the place of a config's own values. */
export interface Overrides {
  readonly seed?: string | number | bigint;
  readonly hands?: string | number;
  readonly tournaments?: string | number;
  /** The folder that the paths of a config object are relative to. Default: the working directory. */
  readonly root?: string;
  /** What messages about a config object begin with, where the user never wrote its keys. Default: the path of keys. */
  readonly place?: string | undefined;
  /** Accepts a config of one bot, as at a table of two, for a command that brings the opponent itself. */
  readonly mayBeAlone?: boolean;
}
