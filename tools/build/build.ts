// Compiles src/ into build/, a file for each module, which the tests and the tools import. Then bundles that into dist/.
import { spawnSync } from "node:child_process";
import { accessSync, chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { build, type BuildOptions, type Plugin } from "rolldown";
import type { Dependency } from "rollup-plugin-license";
import { BUNDLED } from "./bundled.js";
import { constants } from "./constants.ts";
import { declared } from "./declared.ts";
import { findLicences, licencesText } from "./licences.ts";
import { publicTypes } from "./public-types.ts";
import { OUTPUTS, ROOT, stamped } from "./stamp.js";

interface Bundle extends Pick<BuildOptions, "external" | "output"> {
  /** Each entry's name, and its file in build/. */
  input: Record<string, string>;
  /** Under dist/. */
  folder?: string;
  plugins?: Plugin[];
}

const DIST = join(ROOT, "dist");

/**
 * What a run loads, in order. Each stage is one chunk, of these modules and what they import that no earlier stage has.
 * The workers start in the second, so the config's parsers and the statistics load while they boot.
 */
const STAGES = {
  cli: ["cli/program.js", "base/options.js", "output/exit.js"],
  "run-start": ["commands/run/command.js", "commands/run/run.js"],
  "run-play": ["play/play-run.js"],
  config: ["experiment/load.js"],
  summary: ["standings/summarize.js", "output/results.js"],
};
const STAGE_CHUNKS = Object.entries(STAGES).map(([name, modules], index, all) => ({
  name,
  priority: all.length - index,
  test: (path: string) => modules.some((module) => join(path) === join(ROOT, "build", module)),
}));

/** Node takes about a millisecond to load a file, and a short run needs hundreds. Each process and thread has a bundle. */
const BUNDLES: Bundle[] = [
  {
    input: { index: "index.js", "cli/razz": "cli/razz.js" },
    output: { chunkFileNames: "chunks/[name].js", codeSplitting: { groups: STAGE_CHUNKS } },
  },
  { input: { supervisor: "pool/threads/supervisor.js" } },
  { input: { main: "thread.js" }, folder: "thread", plugins: [constants()] },
  { input: { main: "hosts/module/bot-worker.js" }, folder: "bot-worker" },
  { input: { "watch-node": "hosts/command/watch-node.js" } },
  // A sandboxed bot takes in the API's files that it uses, and runs them anew for each player, so it needs them apart.
  {
    input: { "bot-api": "bot-api.js" },
    folder: "sandbox-api",
    output: { preserveModules: true },
    external: [/^[^./]/],
  },
];

function compile(project: string): void {
  const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");
  const { status } = spawnSync(process.execPath, [tsc, "-p", project], { cwd: ROOT, stdio: [0, 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** Rolldown, unlike esbuild, leaves a top-level `const` a `const`, which the hot loop needs. */
async function bundle({ input, folder = "", output, plugins = [], external }: Bundle, common: Plugin[]): Promise<void> {
  await build({
    input: Object.fromEntries(Object.entries(input).map(([name, path]) => [name, join(ROOT, "build", path)])),
    external,
    plugins: [...common, ...plugins],
    platform: "node",
    // A package's build for browsers is an ES module, which can be cut down to the part that is used.
    resolve: {
      conditionNames: ["import", "default"],
      aliasFields: [["browser"]],
      // Only cli-table3 imports it, and its own version is too old for emoji.
      alias: { "string-width": join(ROOT, "build/output/text.js") },
    },
    tsconfig: false,
    experimental: { attachDebugInfo: "none" },
    output: {
      dir: join(DIST, folder),
      chunkFileNames: "[name].js",
      minifyInternalExports: false,
      comments: false,
      ...output,
    },
  });
}

await stamped(async () => {
  for (const folder of OUTPUTS) rmSync(join(ROOT, folder), { recursive: true, force: true });
  compile("tsconfig.build.json");
  compile("tsconfig.browser.json");
  // A stage that named a module which has moved would only make runs slower, so that fails here.
  for (const module of Object.values(STAGES).flat()) accessSync(join(ROOT, "build", module));

  const { dependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const licences: Dependency[] = [];
  for (const each of BUNDLES) await bundle(each, [declared(dependencies, BUNDLED), findLicences(licences)]);
  writeFileSync(join(DIST, "LICENSES.txt"), licencesText(licences));

  // Users need only the types of the public API.
  const kept = (await publicTypes(DIST)).map((name) => `!/${name}`);
  writeFileSync(join(DIST, ".npmignore"), ["*.d.ts", ...kept].join("\n"));
  chmodSync(join(DIST, "cli/razz.js"), 0o755);
});
