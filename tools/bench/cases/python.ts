// A Python bot in the arena, against the same bot reading the very same requests from a file.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bestOf, folder, play, ROOT, roughly, sized, type Figure } from "../measure.ts";

const bot = readFileSync(join(ROOT, "configs/python/steady.py"), "utf8");
const HANDS = sized(200_000, 400);

/** Keeps all that it is sent, in a file for each process. */
const recorder = (home: string): string => `
import os, razz_arena, steady
requests, replies = razz_arena._pipes
class Kept:
    file = open(os.path.join(${JSON.stringify(home)}, "first" if not os.listdir(${JSON.stringify(home)}) else "check"), "wb", 0)
    def isatty(self): return False
    def keep(self, data):
        self.file.write(data)
        return data
    def readline(self): return self.keep(requests.readline())
    def read(self, size): return self.keep(requests.read(size))
    def __iter__(self): return iter(self.readline, b"")
razz_arena._pipes = Kept(), replies
razz_arena.serve(steady.Steady)`;

function decisionsIn(requests: Buffer): number {
  let decisions = 0;
  for (let at = 0; at < requests.length;) {
    const end = requests.indexOf("\n", at);
    const { calls = [], bytes = 0 } = JSON.parse(requests.toString("utf8", at, end));
    decisions += calls.filter(Number.isInteger).length;
    at = end + 1 + bytes;
  }
  return decisions;
}

function secondsAlone(path: string, cwd: string): number {
  const input = openSync(path, "r");
  const script =
    "import steady, sys, time; t = time.perf_counter(); steady.serve(steady.Steady); print(time.perf_counter() - t)";
  const env = { ...process.env, PYTHONPATH: join(ROOT, "clients/python") };
  const { status, stderr } = spawnSync("python3", ["-B", "-c", script], { cwd, env, stdio: [input, "ignore", "pipe"] });
  closeSync(input);
  if (status !== 0) throw new Error(`python3 failed: ${String(stderr)}`);
  return Number(String(stderr));
}

export default async function (figure: Figure): Promise<void> {
  const lines = folder();
  const files = { "steady.py": bot, "recorder.py": recorder(lines) };
  const arena = (script: string) =>
    play({ hands: HANDS, bots: [{ command: ["python3", script] }, "builtin:loose"] }, { files });
  await arena("recorder.py");
  const path = join(lines, "first");
  const decisions = decisionsIn(readFileSync(path));
  const cwd = folder(files);
  const [inArena, alone] = await bestOf(2, [
    async () => ((await arena("steady.py")).rate * decisions) / HANDS,
    () => decisions / secondsAlone(path, cwd),
  ]);
  figure("a Python bot in the arena against Python alone", inArena / alone, {
    atLeast: 0.35,
    from: `${roughly(inArena)} and ${roughly(alone)} decisions/s`,
  });
}
