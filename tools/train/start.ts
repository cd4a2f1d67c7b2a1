// `npm run train`: bundles the trainer, so that its threads can load it and its loops run at full speed, and runs it.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { PACKAGE_ROOT } from "#src/files/paths.js";

const root = PACKAGE_ROOT;
// Under the project's folder, so that the bundles find its packages.
const cache = join(root, "node_modules/.cache");
mkdirSync(cache, { recursive: true });
const outdir = mkdtempSync(join(cache, "train-"));
process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));

buildSync({
  absWorkingDir: root,
  entryPoints: ["tools/train/main.ts", "tools/train/worker.ts"],
  outdir,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  alias: { "razz-arena": "./src/bot-api.ts" },
  // Folds constants into the hot loops.
  minifySyntax: true,
});
writeFileSync(join(outdir, "package.json"), '{ "type": "module" }');

// npm runs scripts in the package's root, but paths are meant from where the user typed them.
process.chdir(process.env.INIT_CWD ?? ".");
const { main } = await import(pathToFileURL(join(outdir, "main.js")).href);
process.exitCode = await main(root);
