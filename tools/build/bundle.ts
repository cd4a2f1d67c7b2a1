// Bundles build/ into dist/. Node takes about a millisecond to load a file, and a short run needs hundreds, so each
// kind of process and thread has a bundle. Rolldown, unlike esbuild, leaves a `const` a `const`, as the hot loop needs.
import { chmodSync, copyFileSync, readFileSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { build, type BuildOptions, type OutputOptions, type Plugin } from "rolldown";
import { builtInBots } from "./built-in-bots.ts";
import { constants } from "./constants.ts";
import { declared } from "./declared.ts";
import { licences } from "./licences.ts";
import { publicTypes } from "./public-types.ts";

/**
 * The packages that are copied into dist/, because a short run would otherwise spend its time loading their files.
 * Each is in `dependencies` at an exact version, so that `npm audit` sees the code that runs.
 */
const BUNDLED = [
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

/**
 * What a run loads, in order. Each stage is one chunk, of these modules and what they import that no earlier stage has.
 * The workers start in the second, so the rest load while they boot. Left to itself, Rolldown makes some 90 chunks of
 * the same code, and a run of 1,000 hands takes about 14% longer.
 */
const STAGES = {
  cli: ["cli/program.js", "base/errors.js", "output/exit.js"],
  "run-start": ["commands/run/run.js"],
  "run-play": ["play/play-run.js"],
  config: ["experiment/load.js"],
  summary: ["standings/summarize.js", "output/results.js"],
};
const groups = Object.entries(STAGES).map(([name, modules], index, all) => {
  // This throws if a module has moved, which would otherwise only make runs slower.
  const paths = modules.map((module) => realpathSync(`build/src/${module}`));
  return { name, priority: all.length - index, test: (path: string) => paths.includes(resolve(path)) };
});

const { dependencies } = JSON.parse(readFileSync("package.json", "utf8")) as { dependencies: Record<string, string> };

/** `entries` gives each entry's name, and its file in build/src/. */
function bundle(entries: Record<string, string>, output: OutputOptions = {}, plugins: Plugin[] = []): BuildOptions {
  return {
    input: Object.fromEntries(Object.entries(entries).map(([name, path]) => [name, `build/src/${path}`])),
    plugins: [declared(dependencies, BUNDLED), licences(), ...plugins],
    platform: "node",
    resolve: {
      // A package's build for browsers is an ES module, which can be cut down to the part that is used.
      conditionNames: ["import", "default"],
      aliasFields: [["browser"]],
      // Only cli-table3 imports it, and its own version is too old for emoji.
      alias: { "string-width": resolve("build/src/output/text.js") },
    },
    tsconfig: false,
    // What one bundle loads late, another may need at once.
    checks: { ineffectiveDynamicImport: false },
    experimental: { attachDebugInfo: "none" },
    output: { dir: "dist", chunkFileNames: "[name].js", minifyInternalExports: false, comments: false, ...output },
  };
}

await build([
  bundle(
    { index: "index.js", "cli/razz": "cli/razz.js" },
    { chunkFileNames: "chunks/[name].js", codeSplitting: { groups } },
    [publicTypes("build/src")],
  ),
  bundle({ supervisor: "pool/threads/supervisor.js" }, { chunkFileNames: "supervisor/[name].js" }),
  bundle({ main: "thread.js" }, { dir: "dist/thread" }, [constants()]),
  bundle({ main: "hosts/module/bot-worker.js" }, { dir: "dist/bot-worker" }),
  bundle({ "watch-node": "hosts/command/watch-node.js" }),
  // A sandboxed bot takes in the API's files that it uses, and runs them anew for each player, so it needs them apart.
  {
    ...bundle(
      { "bot-api": "bot-api.js" },
      { dir: "dist/sandbox-api", preserveModules: true, preserveModulesRoot: "build/src" },
    ),
    plugins: [declared(dependencies, [])],
  },
  builtInBots(),
  { input: "src/commands/report/page-script.ts", output: { dir: "dist/report", comments: false } },
]);
copyFileSync("assets/report.css", "dist/report/page.css");
chmodSync("dist/cli/razz.js", 0o755);
