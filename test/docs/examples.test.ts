// The examples outside the walk-throughs, each page in its own copy of a small sample project.
// They play at full length, so they are run by `npm run test:slow`, and not by `npm test`.
import { chmodSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { loadExperiment } from "#src/experiment/load.js";
import { folder, RAZZ, read, ROOT, write } from "../razz.js";
import { partsOf, readersEnvironment, shell } from "./page.js";

/** What takes another machine, a cluster, a person at a debugger, or is this test's own set-up. */
const NOT_FOR_HERE = /sudo |redis:\/\/|worker\(|sbatch|SBATCH|--inspect|npm (start|test|run|install)|git clone/;

const TIGHT = read(ROOT, "bots/tight.ts");
const SAMPLE = {
  "package.json": { type: "module" },
  "network.js": "export const network = { run: async (rows) => rows.map(() => [1, 2, 3]) };",
  "experiment.yaml": { seed: 1, hands: "20k", bots: ["./mine.ts", "builtin:loose"] },
  ...Object.fromEntries(
    ["mine.ts", "bots/mine.ts", "net.ts", "cfr.ts", "entries/ann/bot.ts", "entries/bob/bot.ts"].map((name) => [
      name,
      TIGHT,
    ]),
  ),
  ...Object.fromEntries(["weights.bin", "cfr.bin", "bot.py"].map((name) => [name, ""])),
};

const env = readersEnvironment();
let sample;

beforeAll(() => {
  const bin = folder({ razz: `#!/bin/sh\nexec "${process.execPath}" "${RAZZ}" "$@"\n` });
  chmodSync(join(bin, "razz"), 0o755);
  env.PATH = `${bin}:${env.PATH}`;
  sample = folder(SAMPLE);
  cpSync(join(ROOT, "configs"), join(sample, "configs"), { recursive: true });
  shell(
    `git init -q; git add -A; git commit -qm first; git tag v1
    mkdir node_modules histories; ln -s "${ROOT}" node_modules/razz-arena; ln -s "${ROOT}/node_modules/vitest" node_modules/vitest
    razz run experiment.yaml --out results/first-look-1a2b3c4d
    razz run configs/round-robin.yaml --hands 1k --out results/league-5e6f7a8b
    razz export experiment.yaml --format phh --hands 10 --out hands.phhs; cp hands.phhs histories/`,
    sample,
    env,
  );
});

const RUN = {
  sh: (body, cwd) => shell(`set -o pipefail\n${body}`, cwd, env),

  /** A command after `$`, and lines that it prints. `…` stands for more. */
  console(body, cwd) {
    const [command, ...lines] = body.split("\n");
    const printed = shell(`${command.slice(2)} || test $? = 1`, cwd, env);
    for (const line of lines) expect(printed).toContain(line.replace("…", ""));
  },

  yaml(body, cwd) {
    write(cwd, { "example.yaml": body });
    if (/^bots:/m.test(body)) expect(loadExperiment(join(cwd, "example.yaml")).entries.length).toBeGreaterThan(1);
  },

  ts(body, cwd) {
    const isTest = body.includes('from "vitest"');
    const name = isTest ? "example.test.js" : "example.js";
    write(cwd, {
      [name]: transformSync(body, { loader: "ts" }).code,
      "example.yaml": { seed: 1, hands: 200, bots: [name, "builtin:tight"] },
    });
    const command = isTest
      ? `node node_modules/vitest/vitest.mjs run ${name}`
      : body.includes("export default")
        ? "razz run example.yaml --force"
        : `node ${name}`;
    shell(command, cwd, env);
  },
};

const pages = [
  ["README.md", read(ROOT, "README.md")],
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => [`docs/${name}`, partsOf(name).rest]),
]
  .map(([name, text]) => {
    const blocks = [...text.matchAll(/^```(\w*)(?: title="(.+)")?\n([^]*?)^```$/gm)].map(
      ([, language, title, body]) => ({ run: RUN[language === "js" ? "ts" : language], title, body }),
    );
    return { name, blocks: blocks.filter(({ run, title, body }) => title || (run && !NOT_FOR_HERE.test(body))) };
  })
  .filter(({ blocks }) => blocks.some(({ title }) => !title));

test.each(pages)("the examples of $name run", { timeout: 900_000 }, ({ blocks }) => {
  const cwd = folder();
  cpSync(sample, cwd, { recursive: true, verbatimSymlinks: true });
  for (const { run, title, body } of blocks) {
    if (title) write(cwd, { [title]: body });
    else run(body, cwd);
  }
  expect.hasAssertions();
});
