// The public API. Everything here is a promise: it works in every later release. docs/api.md lists it.
export * from "./bot-api.js";

// Testing and training a bot.
export { spot, type SpotOptions } from "./kit/spot.js";
export { makePlayer, type PlayerOptions } from "./play/make-player.js";
export { Environment, type EnvironmentOptions } from "./kit/environment.js";
export type { RuleSettings } from "./game/rules.js";
export { type Check, type Checkup, type Diagnosis, doctor, type DoctorOptions } from "./commands/doctor/doctor.js";
export { init, type InitOptions, type Project } from "./commands/init/init.js";

// Playing an experiment.
export { run } from "./commands/run/run.js";
export type { BotConfig, Config, LevelConfig, RulesConfig } from "./experiment/config.js";
export type { Json, JsonObject } from "./base/json.js";
export type {
  PlayOptions,
  Progress,
  QueueOptions,
  ReusedTables,
  RunOptions,
  RunStart,
  StandingsSoFar,
} from "./pool/play-options.js";
export type { Place, Ranking, Row, Summary, TableSummary, TournamentRecord, Winnings } from "./standings/summary.js";
export type { Gauntlet, HeadsUp, Opponent } from "./stats/head-to-head.js";
export type { Estimate } from "./stats/interval.js";
export type { Slice, Style } from "./stats/style.js";
export { dryRun, type RunPlan } from "./commands/run/dry-run.js";
export { reproduce, type Reproduction } from "./commands/reproduce/reproduce.js";
export { merge, type MergeOptions } from "./commands/merge/merge.js";
export { worker, type WorkerOptions } from "./commands/worker/worker.js";

// Judging a bot.
export {
  compare,
  type CompareOptions,
  type Comparison,
  type Comparisons,
  type CostlyHand,
  type OpponentDifference,
  type Parting,
  type Timing,
  type Trend,
  type TrendRow,
} from "./commands/compare/compare.js";
export { formatComparison } from "./commands/compare/output.js";
export {
  type Confirmation,
  sweep,
  type Sweep,
  type SweepGrid,
  type SweepOptions,
  type SweepSetting,
} from "./commands/sweep/sweep.js";
export { exploit, type Exploitation, type ExploitOptions, type Leak } from "./commands/exploit/exploit.js";
export { grade, type GradeOptions } from "./commands/grade/grade.js";
export type { ChartCell, Choice, Cost, Grade, GradedDecision, GradeSpot } from "./standings/grade.js";

// Seeing what happened.
export { formatReplay, type Replay, replay, type ReplayOptions } from "./commands/replay/replay.js";
export type { HandAddress } from "./match/kind.js";
export type { HandStory, ReplayNote, StoryAction, StoryPot, StorySeat } from "./formats/story.js";
export { exportHands, type ExportOptions, type HandExport } from "./commands/export/export.js";
export type { HandFilter, HandFormat, RowKind } from "./commands/export/selection.js";
export type { OutStream } from "./files/write.js";
export {
  exportLeaderboard,
  exportMatrix,
  type LeaderboardFormat,
  type LeaderboardOptions,
} from "./commands/export/tables.js";
export { report, reportForAll, type ReportOptions } from "./commands/report/report.js";
export { type Finding, type Verification, verify, type VerifyOptions } from "./commands/verify/verify.js";

// Errors.
export { InputError } from "./base/errors.js";
export { type BotFault, BotFaultError } from "./pool/errors.js";
export type { FaultKind } from "./bot/fault.js";
