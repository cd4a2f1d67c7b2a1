// Run with `npm test`. The model is a mock on this machine, so no request leaves it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { makePlayer, spot } from "razz-arena";

const BOT = new URL("./bot.ts", import.meta.url);
const VIEW = spot(`
  ann: K
  me: Ah2h 3c
  third: ann brings in
`);
const SCRATCH = mkdtempSync(join(tmpdir(), "replies-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

const saying = (content, reason = "stop") => [
  200,
  { choices: [{ message: { content }, finish_reason: reason }], usage: { total_tokens: 7 } },
];

/** The bot's answer, when the mock gives these responses in turn. Each is a status, a body and any headers. */
async function ask(responses, request = {}) {
  const requests = [];
  const log = join(mkdtempSync(join(SCRATCH, "ask-")), "log.jsonl");
  const server = createServer((incoming, response) => {
    void json(incoming).then((body) => {
      const [status, sent, headers] =
        responses[requests.push({ url: incoming.url, headers: incoming.headers, body }) - 1];
      response.writeHead(status, headers).end(JSON.stringify(sent));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  Object.assign(process.env, { LLM_URL: `http://127.0.0.1:${server.address().port}/v1`, LLM_KEY: "no-key" });
  try {
    const player = await makePlayer(BOT, { params: { model: "mock", request, log } });
    return { answer: await player.act(VIEW), requests, logged: readFileSync(log, "utf8").trim().split("\n") };
  } finally {
    server.close().closeAllConnections();
  }
}

await test("it describes the decision, plays the choice on the reply's last line, and logs the reply", async () => {
  const { answer, requests, logged } = await ask([saying("Too good to fold.\n\n**Raise**")], { temperature: 0 });
  assert.equal(answer, "raise");
  const [{ url, headers, body }] = requests;
  assert.deepEqual([url, headers.authorization], ["/v1/chat/completions", "Bearer no-key"]);
  assert.deepEqual([body.model, body.temperature], ["mock", 0]);
  assert.match(body.messages.at(-1).content, /Ah 2h/);
  assert.equal(JSON.parse(logged[0]).usage.total_tokens, 7);
});

await test("it reads the choice of a model that reasons", async () => {
  const inParts = [
    { type: "thinking", thinking: [{ type: "text", text: "fold" }] },
    { type: "text", text: "call" },
  ];
  const contents = [
    "<think>\nfold\n</think>call",
    "$$\\boxed{\\text{call}}$$",
    '```json\n{"action": "call"}\n```',
    inParts,
  ];
  for (const content of contents) assert.equal((await ask([saying(content)])).answer, "call");
});

await test("it tries again after an error that may pass, however that comes", async () => {
  const busy = [
    [429, {}],
    [200, { error: { code: 503 } }],
  ];
  assert.equal((await ask([...busy, saying("Answer: call 5.")])).answer, "call");
});

await test("it stops the run when the model cannot be asked", async () => {
  const refusals = [
    [429, { error: { code: "insufficient_quota" } }],
    [400, { error: { message: "no temperature" } }],
    [503, {}, { "retry-after": 600 }],
  ];
  for (const refusal of refusals) await assert.rejects(ask([refusal]), { name: "Outage" });
});

await test("it does not guess at a reply, but asks again, and faults at the third that holds no choice", async () => {
  const unreadable = [saying("I could:\n- fold\n- raise", "length"), saying("I would never fold")];
  assert.equal((await ask([...unreadable, saying("call")])).answer, "call");
  await assert.rejects(ask([...unreadable, saying("check")]), { name: "Error", message: /did not end with a choice/ });
});
