// `npm start` installs, builds and runs the example. `npm start -- ARGS` is `razz ARGS`, and installs only if nothing is built.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const razz = new URL("../dist/cli/razz.js", import.meta.url);
const isExample = process.argv.length === 2;
// This prints to standard error only, so that `npm start --silent -- run … --json` gives clean JSON on a fresh clone too.
if (isExample || !existsSync(razz)) execSync("npm run setup && npm run build", { stdio: ["ignore", 2, 2] });

// npm runs scripts in the package's root, but paths are meant from where the user typed them.
process.chdir(process.env.INIT_CWD ?? ".");
if (isExample) process.argv.push("run", fileURLToPath(new URL("../configs/example.yaml", import.meta.url)));
await import(razz.href);
