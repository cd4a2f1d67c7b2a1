// `npm run bench -- [--tiny] [NAME…]` measures speed and memory, always as a ratio of two things run in turn on this machine.
// Each file in cases/ is one benchmark. The exit code is 1 if a figure misses its target.
// `--tiny` only shows that each benchmark still runs: its figures mean nothing, and are held to no target.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { packagePath } from "#src/files/paths.js";
import { cleanUp, type Figure, type Target, TINY } from "./measure.ts";

const known = readdirSync(packagePath("tools/bench/cases")).map((file) => file.replace(/\.ts$/, ""));
const named = process.argv.slice(2).filter((word) => word !== "--tiny");
const chosen = named.length > 0 ? named : known;
const unknown = chosen.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(" or ")}. There are: ${known.join(", ")}`);
  process.exit(2);
}

/** Prints one figure, with its target (`atLeast` or `atMost`) if it has one, and what it was worked out from. */
function figure(what: string, value: number, { atLeast, atMost, from }: Target = {}): void {
  if (Number.isNaN(value)) throw new Error(`${what} is not a number`);
  if (TINY) atLeast = atMost = undefined;
  const holds = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity);
  const target = atLeast !== undefined ? `at least ${atLeast}` : atMost !== undefined ? `at most ${atMost}` : null;
  const notes = [target, from].filter(Boolean).join("; ");
  console.log(
    `  ${target === null ? "    " : holds ? "ok  " : "MISS"} ${what}: ${Number(value.toPrecision(3))}${notes && ` (${notes})`}`,
  );
  if (!holds) process.exitCode = 1;
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model.trim()}`);
try {
  for (const name of chosen) {
    console.log(name);
    const benchmark: { default(figure: Figure): Promise<void> } = await import(`./cases/${name}.ts`);
    await benchmark.default(figure);
  }
} finally {
  cleanUp();
}
