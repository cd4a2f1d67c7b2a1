// The Python example in the sandbox, where each player is a new process, against the same in the open.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { play, ROOT, roughly, sized, type Figure } from "../measure.ts";

const HANDS = sized(100_000, 400);
const files = { "steady.py": readFileSync(join(ROOT, "configs/python/steady.py"), "utf8") };

async function rateOf(sandbox: boolean): Promise<number> {
  const bots = [{ command: ["python3", "steady.py"], sandbox }, "builtin:loose"];
  return HANDS / (await play({ hands: HANDS, bots }, { files })).seconds;
}

export default async function (figure: Figure): Promise<void> {
  const [open, sandboxed] = [await rateOf(false), await rateOf(true)];
  figure("a sandboxed Python bot against the open one, start-up included", sandboxed / open, {
    atLeast: 0.12,
    from: `${roughly(sandboxed)} and ${roughly(open)} hands/s`,
  });
}
