// The public API. Everything here is a promise: it works in every later release.
export * from "./bot-api.js";
export { InputError } from "./game/errors.js";
export { exploit, type Exploitation, type ExploitOptions, type Leak } from "./analysis/exploit.js";
export { type Finding, type Verification, verify, type VerifyOptions } from "./analysis/verify.js";
export type { BotConfig, Config, LevelConfig, RulesConfig } from "./experiment/config.js";
export type { HandAddress } from "./match/address.js";
export { dryRun, type RunPlan } from "./runner/dry-run.js";
export { type BotFault, BotFaultError } from "./runner/errors.js";
export { merge, type MergeOptions } from "./runner/merge.js";
export type { PlayOptions, Progress } from "./runner/play-options.js";
export { reproduce, type Reproduction } from "./runner/reproduce.js";
export { run, type RunOptions } from "./runner/run.js";
export type { Row, Summary, TableSummary, TournamentRecord, Winnings } from "./runner/summary.js";
export type { HeadsUp } from "./stats/heads-up.js";
export type { Estimate } from "./stats/interval.js";
export type { Slice, Style } from "./stats/style.js";
