// The public API. Everything here is a promise: it works in every later release.
export * from "./bot-api.js";
export { InputError } from "./game/errors.js";
export type { RuleSettings } from "./game/rules.js";
export {
  compare,
  type CompareOptions,
  type Comparison,
  type CostlyHand,
  type Parting,
} from "./analysis/compare/compare.js";
export { type Check, type Checkup, type Diagnosis, doctor, type DoctorOptions } from "./analysis/doctor/doctor.js";
export { exploit, type Exploitation, type ExploitOptions, type Leak } from "./analysis/exploit/exploit.js";
export { type Confirmation, type Sweep, sweep, type SweepOptions, type Trial } from "./analysis/sweep/sweep.js";
export { init, type InitOptions, type Project } from "./analysis/init/init.js";
export { exportHands, type ExportOptions, type HandExport, type HandFormat } from "./analysis/export/export.js";
export { exportLeaderboard, type LeaderboardFormat } from "./output/leaderboard-files.js";
export { type Replay, replay, type ReplayNote, type ReplayOptions } from "./analysis/replay/replay.js";
export type { HandStory, StoryAction, StoryPot, StorySeat } from "./formats/story.js";
export { report, type ReportOptions } from "./output/report/report.js";
export { formatReplay } from "./output/replay.js";
export { type Finding, type Verification, verify, type VerifyOptions } from "./analysis/verify/verify.js";
export type { BotConfig, Config, LevelConfig, RulesConfig } from "./experiment/config.js";
export type { HandAddress } from "./match/address.js";
export { Environment, type EnvironmentOptions } from "./match/environment.js";
export { spot, type SpotOptions } from "./match/spot.js";
export { formatComparison } from "./output/compare.js";
export { dryRun, type RunPlan } from "./runner/dry-run.js";
export { type BotFault, BotFaultError } from "./runner/errors.js";
export { makePlayer, type PlayerOptions } from "./runner/make-player.js";
export { merge, type MergeOptions } from "./runner/merge.js";
export type { PlayOptions, Progress } from "./runner/play-options.js";
export { worker, type WorkerOptions } from "./runner/queue/worker.js";
export { reproduce, type Reproduction } from "./runner/reproduce.js";
export { run, type RunOptions } from "./runner/run.js";
export type { Row, Summary, TableSummary, TournamentRecord, Winnings } from "./runner/summary.js";
export type { HeadsUp } from "./stats/heads-up.js";
export type { Estimate } from "./stats/interval.js";
export type { Slice, Style } from "./stats/style.js";
