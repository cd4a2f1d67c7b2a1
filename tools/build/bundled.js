/**
 * The packages that are copied into dist/, because a short run would otherwise spend its time loading their files.
 * Each is in `dependencies` at an exact version, so that `npm audit` sees the code that runs.
 * Every other dependency is imported from node_modules.
 */
export const BUNDLED = [
  "@exodus/bytes",
  "@noble/hashes",
  "@stdlib/math-base-special-kernel-betaincinv",
  "@stdlib/stats-base-dists-t-quantile",
  "cli-table3",
  "commander",
  "d3-array",
  "es-module-lexer",
  "seedrandom",
  "yaml",
  "zod",
];
