// A failure that is not a bot's play stops the run, and counts against nobody.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { program } from "../needs.js";
import { folder, RAZZ, razz, read, start } from "../razz.js";

const [python, bwrap] = [program("python3"), program("bwrap")];
const leagueOf = (bot) => ({
  seed: 1,
  hands: 8,
  format: "round-robin",
  onFault: "fold",
  bots: [{ name: "mine", ...bot }, "builtin:tight", "builtin:call"],
});
const RUN = ["run", "league.yaml", "--workers", "1", "--out", "out"];
const mineIn = (cwd) => JSON.parse(read(cwd, "out/summary.json")).bots.find(({ name }) => name === "mine");

const js = (text) => ({
  "bot.js": `import { batched, Outage } from "razz-arena";
    const call = () => { if (process.env.DOWN) throw new Outage("the server is down"); return "call"; };
    ${text}`,
});
const py = (top, act) => ({
  "bot.py": `import os
from razz_arena import Outage, serve
def call():
    if "DOWN" in os.environ: raise Outage("the server is down")
    return "call"
${top}
class Bot:
    def __init__(self, setup): assert setup.timeout_ms == 10000
    ${act} act(self, view): return call()
serve(Bot)`,
});
const [MODULE, PYTHON] = [{ path: "bot.js" }, { command: ["python3", "bot.py"] }];

const STOPPED = {
  code: 2,
  stdout: "",
  stderr: expect.stringMatching(/bot "mine" cannot play now: [^]*the server is down[^]*--resume/),
};

async function whileDown(files, bot) {
  const cwd = folder({ ...files, "league.yaml": leagueOf(bot) });
  return { cwd, ...(await start(cwd, RUN, { DOWN: "yes" }).done) };
}

describe("a bot's outage", () => {
  it("stops the run, which then resumes with no fault", async () => {
    const { cwd, ...first } = await whileDown(js("export default () => ({ act: call });"), MODULE);
    expect(first).toMatchObject(STOPPED);
    expect((await razz(cwd, ...RUN, "--resume")).code).toBe(0);
    expect(mineIn(cwd)).toMatchObject({ hands: 16, faults: 0 });
  });

  it.each([
    ["on import", "call();"],
    ["in a factory", "export default async () => call();"],
    ["in a batch", "const act = batched((views) => views.map(call)); export default () => ({ act });"],
  ])("stops it %s", async (_, text) => {
    expect(await whileDown(js(text), MODULE)).toMatchObject(STOPPED);
  });

  it.skipIf(!python).each([
    ["on import", py("call()", "def"), {}],
    ["in act", py("", "def"), {}],
    ["on a thread's event loop", py("", "async def"), { concurrency: 2 }],
  ])("stops it %s (needs python3)", async (_, files, more) => {
    expect(await whileDown(files, { ...PYTHON, ...more })).toMatchObject(STOPPED);
  });
});

describe("a sandboxed entrant", () => {
  it("cannot stop a contest with an Outage", async () => {
    const bot = `import { Outage } from "razz-arena"; export default () => ({ act() { throw new Outage("no"); } });`;
    const cwd = folder({ "ann/bot.js": bot, "league.yaml": leagueOf({ path: "ann/bot.js", sandbox: true }) });
    expect((await razz(cwd, ...RUN)).code).toBe(0);
    expect(mineIn(cwd).faults).toBeGreaterThan(0);
  });

  it.skipIf(!bwrap).each(["exit 75", "echo 'bwrap: Creating new namespace failed' >&2; exit 1"])(
    "cannot stop one with %s (needs bwrap)",
    async (script) => {
      const cwd = folder({ "league.yaml": leagueOf({ command: ["sh", "-c", script], sandbox: true }) });
      expect((await razz(cwd, ...RUN)).code).toBe(0);
      expect(read(cwd, "out/summary.json")).toMatch(/does not load: it exited with code/);
    },
  );

  it.skipIf(!bwrap || !python)("is not blamed when its sandbox cannot be made (needs bwrap)", async () => {
    // This bubblewrap works for the checks and one player, and is then asked to show a folder that is not there.
    const wrapper = `#!/bin/sh
      case "$*" in *bot.py) echo >> "$0.starts"; esac
      [ -s "$0.starts" ] && [ "$(/usr/bin/wc -l < "$0.starts")" -gt 1 ] && exec ${bwrap} --ro-bind /no/such/folder /gone "$@"
      exec ${bwrap} "$@"`;
    const cwd = folder({ ...py("", "def"), "league.yaml": leagueOf({ ...PYTHON, sandbox: true }) });
    const tools = folder();
    writeFileSync(join(tools, "bwrap"), wrapper, { mode: 0o755 });
    const { code, stderr } = await start(cwd, RUN, { PATH: `${tools}:${process.env.PATH}` }).done;
    expect([code, stderr]).toEqual([2, expect.stringMatching(/its sandbox could not be made[^]*no\/such\/folder/)]);
  });
});

it.skipIf(process.platform !== "linux")("a limit on the machine's addresses disqualifies nobody", () => {
  const bot = { path: "ann/bot.js", sandbox: true };
  const cwd = folder({ "ann/bot.js": 'export default () => ({ act: () => "call" });', "league.yaml": leagueOf(bot) });
  const words = ["-c", 'ulimit -v 4000000; exec "$@"', "sh", process.execPath, RAZZ, ...RUN];
  const { status, stderr } = spawnSync("sh", words, { cwd, encoding: "utf8" });
  // A Node that can do with fewer addresses plays the run.
  expect(status === 0 ? mineIn(cwd).status : `${status} ${stderr}`).toMatch(/^ok$|^2 [^]*ulimit -v/);
  expect(stderr).not.toContain("disqualified");
});

it("a missing python3 is the bot's load error, with the other name that Python may have", async () => {
  const cwd = folder({ ...py("", "def"), "league.yaml": { bots: [PYTHON, "builtin:call"] } });
  const { code, stderr } = await start(cwd, RUN, { PATH: folder() }).done;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/does not load: .*\[python, bot.py\]/)]);
});
