// Compiles src/ into dist/.
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { checkImports, publicTypes } from "./imports.js";
import { licencesOf } from "./licences.js";
import { link } from "./link.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const dist = join(root, "dist");
const tsc = join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin", "tsc");
const dependencies = Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies);

rmSync(dist, { recursive: true, force: true });
const { status } = spawnSync(process.execPath, [tsc, "-p", "tsconfig.build.json"], { cwd: root, stdio: [0, 2, 2] });
if (status !== 0) process.exit(status ?? 1);
const bundled = await link(dist, dependencies);
checkImports(dist, dependencies);
// Our tests need the types of every module, and users only those of the public API.
writeFileSync(join(dist, ".npmignore"), ["*.d.ts", ...publicTypes(dist).map((name) => `!/${name}`)].join("\n"));
chmodSync(join(dist, "cli/razz.js"), 0o755);
writeFileSync(join(dist, "LICENSES.txt"), licencesOf(bundled));
