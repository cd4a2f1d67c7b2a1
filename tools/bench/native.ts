// Measures tables side by side with the C programs in yardsticks/.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { bestOf, type Figure, folder, play, type Played, ROOT, roughly, sized } from "./measure.ts";
import type { Table } from "./yardstick.ts";

function compile(program: string): string {
  const native = join(folder(), program);
  try {
    execFileSync("cc", ["-O3", "-march=native", "-o", native, join(ROOT, "tools/bench/yardsticks", `${program}.c`)]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new Error("the yardsticks need a C compiler, and there is no `cc` on the PATH", { cause: error });
  }
  return native;
}

/** The hands that a given interval needs go with this. */
function varianceOf({ summary }: Played): number {
  return summary.bots.reduce((sum, { stderr }) => sum + stderr! ** 2, 0);
}

export async function againstNative(figure: Figure, tables: readonly Table[]): Promise<void> {
  for (const { name, config, yardstick, atLeast, answerAtLeast, hands, nativeHands } of tables) {
    const [program, ...args] = yardstick;
    const native = compile(program);
    args.push(String(sized(nativeHands, 6000)));
    let played!: Played;
    const [ours, theirs] = await bestOf(5, [
      async () => (played = await play({ ...config, hands })).rate,
      () => JSON.parse(execFileSync(native, args, { encoding: "utf8" })).handsPerSecond,
    ]);
    const from = `${roughly(ours)} and ${roughly(theirs)} hands/s`;
    figure(`${name}, against the yardstick`, ours / theirs, { atLeast, from });
    if (answerAtLeast === undefined) continue;
    // The yardstick deals every hand anew, and counts plain chips.
    const saved =
      varianceOf(await play({ ...config, hands, duplicate: false, estimator: "plain" })) / varianceOf(played);
    figure(`${name}, times as quick as the yardstick to a given interval`, (ours / theirs) * saved, {
      atLeast: answerAtLeast,
      from: `${saved.toFixed(2)} times fewer hands`,
    });
  }
}
