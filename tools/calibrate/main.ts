// Checks the statistics against long seeded runs: `npm run calibrate -- [--quick] [STUDY…]`. It exits 1 if a figure misses.
import { parseArgs } from "node:util";
import { messageOf } from "#src/base/errors.js";
import type { Cut, Figure, Study } from "./study.ts";

const STUDIES = [
  "coverage",
  "freezeouts",
  "luck-mean",
  "hands-saved",
  "compare",
  "grade",
  "grade-bias",
  "reuse",
  "endgames",
];

function readArguments(): Cut & { chosen: string[] } {
  try {
    const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
    const unknown = positionals.find((name) => !STUDIES.includes(name));
    if (unknown !== undefined) throw new Error(`there is no study "${unknown}"`);
    return { quick: values.quick === true, chosen: positionals.length > 0 ? positionals : STUDIES };
  } catch (error) {
    console.error(`${messageOf(error)}\nusage: npm run calibrate -- [--quick] [${STUDIES.join("] [")}]`);
    return process.exit(2);
  }
}

function targetOf({ least, most }: Figure): string {
  const [from, to] = [least, most].map((bound) => bound?.toLocaleString("en", { maximumFractionDigits: 2 }));
  if (from === undefined && to === undefined) return "";
  if (from === undefined) return `at most ${to}`;
  return to === undefined ? `at least ${from}` : `${from} to ${to}`;
}

const { quick, chosen } = readArguments();
let misses = 0;
for (const study of chosen) {
  console.log(study);
  const { default: figures }: { default: Study } = await import(`./${study}.ts`);
  for await (const figure of figures({ quick })) {
    const { name, value, unit, least = -Infinity, most = Infinity, note } = figure;
    const holds = value >= least && value <= most;
    if (!holds) misses++;
    const measured = `${value.toFixed(2).padStart(6)}${unit}`.padEnd(14);
    console.log(`  ${holds ? "ok  " : "MISS"} ${name.padEnd(36)} ${measured} ${targetOf(figure).padEnd(14)} ${note}`);
  }
}
const { user, system } = process.cpuUsage();
console.log(
  `${misses === 0 ? "Every figure holds" : `${misses} missed`}, in ${Math.round((user + system) / 1e6)} s of CPU.`,
);
process.exitCode = misses === 0 ? 0 : 1;
