// The project of `razz init --llm`, against a mock on the loopback address.
import { once } from "node:events";
import { readdirSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { readersEnvironment, shell } from "../docs/page.js";
import { folder, razz, read, start, write } from "../razz.js";

const KEY = "sk-secret-0123456789";
const cwd = folder();
beforeAll(() => razz(cwd, "init", "--llm"));

/** Plays the project's config. `respond` is given the number of each request, and returns a status and a body. */
async function play(out, respond, { env = {}, config = "experiment.yaml", flags = [] } = {}) {
  let requests = 0;
  const server = createServer((request, response) => {
    const [status, body] = respond(requests++);
    request.resume().on("end", () => {
      if (status === "drop") response.destroy();
      else if (status !== "hang") response.writeHead(status).end(body);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const settings = { LLM_URL: `http://127.0.0.1:${server.address().port}`, LLM_KEY: KEY, ...env };
  const args = ["run", config, "--workers", "1", "--json", "--out", out, ...flags];
  const done = await start(cwd, args, settings).done;
  const files = readdirSync(cwd).includes(out) ? readdirSync(join(cwd, out), { recursive: true }) : [];
  const stored = files.map((name) => join(cwd, out, name)).filter((path) => statSync(path).isFile());
  expect([done.stdout, done.stderr, ...stored.map((path) => read(path))].join()).not.toContain("secret-0123");
  return { ...done, requests };
}

const saying = (content) => [200, JSON.stringify({ choices: [{ message: { content } }] })];
const mineIn = (stdout) => JSON.parse(stdout).bots.find(({ name }) => name === "mine");

describe("razz init --llm", () => {
  it("writes tests that pass, and a CI job that runs nothing else", () => {
    expect(shell("node --test", cwd, readersEnvironment())).toMatch(/pass 5\n/);
    expect(read(cwd, ".github/workflows/razz.yml").match(/run: .*/g)).toEqual(["run: npm install", "run: npm test"]);
  });

  it("plays through errors that pass, logs each reply, and keeps an echoed key out of everything", async () => {
    const finished = (reason) => JSON.stringify({ choices: [{ message: { content: "fold" }, finish_reason: reason }] });
    const passing = [["drop"], [429, KEY], [200, "<html>"], [200, '{"error":"busy"}'], [200, finished("error")]];
    const { code, stdout, requests } = await play(
      "played",
      (number) => passing[number - 100] ?? saying(`${KEY}\ncall`),
    );
    expect(code).toBe(0);
    expect(mineIn(stdout)).toMatchObject({ hands: 200, faults: 0, ci95: [expect.any(Number), expect.any(Number)] });
    const log = read(cwd, "results/replies.jsonl");
    expect(log.trim().split("\n")).toHaveLength(requests - passing.length);
    expect(log).not.toContain("secret-0123");
  });

  it("counts a fault when three replies in a row hold no choice", async () => {
    const { stdout, requests } = await play("mumbled", () => saying("hmm"), { flags: ["--hands", "4"] });
    expect(mineIn(stdout).faults).toBeGreaterThan(0);
    expect(requests).toBe(3 * mineIn(stdout).faults);
  });

  it("stops when the account runs dry, and resumes without paying again for the hands that were over", async () => {
    const whole = await play("whole", () => saying("call"));
    const dry = [429, JSON.stringify({ error: { code: "insufficient_quota", message: `No credit for ${KEY}` } })];
    const first = await play("dry", (number) => (number < 200 ? saying("call") : dry));
    expect([first.code, first.stdout]).toEqual([2, ""]);
    expect(first.stderr).toMatch(/429 \(No credit for \*\*\*\). Check the account's credit[^]*--resume/);
    const rest = await play("dry", () => saying("call"), { flags: ["--resume"] });
    expect(JSON.parse(rest.stdout).digest).toBe(JSON.parse(whole.stdout).digest);
    // Eight hands were in flight, of about five decisions each.
    expect(200 + rest.requests).toBeLessThan(whole.requests + 50);
  });

  it("stops when the key is refused", async () => {
    const { code, stderr } = await play("refused", () => [401, JSON.stringify({ error: KEY.slice(0, -2) })]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("answered 401. Check LLM_KEY")]);
  });

  it("stops when the server is silent for the timeout, and resumes with a longer one", async () => {
    write(cwd, { "hasty.yaml": read(cwd, "experiment.yaml").replace("timeout: 5m", "timeout: 5s") });
    const { code, stderr } = await play("silent", () => ["hang"], { config: "hasty.yaml" });
    expect([code, stderr]).toEqual([2, expect.stringContaining("no reply came in time")]);
    const { stdout } = await play("silent", () => saying("call"), { flags: ["--resume"] });
    expect(mineIn(stdout)).toMatchObject({ hands: 200, faults: 0 });
  });

  it.each([
    [{ LLM_URL: "", LLM_KEY: undefined }, "set LLM_URL, LLM_KEY in the environment"],
    [{ LLM_KEY: `${KEY}\nmore` }, "LLM_KEY holds a space"],
  ])("does not load with %j", async (env, message) => {
    const { code, stderr, requests } = await play("unloaded", () => saying("call"), { env });
    expect([code, requests, stderr.replaceAll("\n", " ")]).toEqual([2, 0, expect.stringContaining(message)]);
  });
});
