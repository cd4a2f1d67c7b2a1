import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { packBot } from "#src/hosts/pack.js";
import { Hand } from "../../src/game/hand.js";
import { keyOf } from "../../src/game/keys.js";
import { resolveRules } from "../../src/game/rules.js";
import { Stream } from "../../src/game/stream.js";
import { describeView } from "../../src/bot/describe.js";
import { viewOf } from "../../src/bot/view.js";
import { anyGame, play, playOn, startGame } from "../game/table.js";
import { program } from "../needs.js";
import { folder, ROOT } from "../razz.js";
import { loadHostedEntry } from "./guest.js";

const python = program("python3");
const newest = program("python3.14");

async function load(source, concurrency = null, command = [python, "bot"]) {
  const home = folder({ bot: source });
  chmodSync(join(home, "bot"), 0o755);
  return loadHostedEntry(await packBot({ kind: "command", command }, [], home), concurrency);
}

/** Makes a player for each seed, and gives `use` them all. */
async function withPlayers(source, concurrency, seeds, use) {
  const loadedBot = await load(source, concurrency);
  try {
    return await use(await Promise.all(seeds.map((seed) => loadedBot.makePlayer(() => seed / 2 ** 32))));
  } finally {
    loadedBot.close();
  }
}

/** A view whose pot is this much over the bring-in. */
const viewWith = (antes = 0) => viewOf(play({ ante: antes / 2 }, ["A2 3", "45 K"]));
const askAll = (players) => Promise.all(players.map((player) => player.act(viewWith())));

describe.skipIf(!python)("the Python client (needs python3)", () => {
  it("gives each player a random module of its own, fixed while the bot loads, and leaves setup.random alone", async () => {
    const source = `from random import choice, random, Random
EARLY = random()
from razz_arena import serve
class P:
    def __init__(self, setup): self.own, self.twin = setup.random, Random(setup.seed)
    def act(self, view): return f"{EARLY} {random()} {choice(range(999))} {self.own.random() == self.twin.random()}"
serve(P)`;
    const [first, second, twin] = await withPlayers(source, null, [1, 2, 1], askAll);
    expect(first).toMatch(/True$/);
    expect(second).not.toBe(first);
    expect(twin).toBe(first);
    expect(await withPlayers(source, 2, [2, 1], askAll)).toEqual([second, first]);
  });

  it.skipIf(!newest)("passes no self to a function of random that a class holds (needs python3.14)", async () => {
    const source = `from razz_arena import serve
import random
class P:
    pick = random.choice
    def __init__(self, setup): pass
    def act(self, view): return self.pick(["raise"])
serve(P)`;
    const loadedBot = await load(source, null, [newest, "bot"]);
    onTestFinished(() => loadedBot.close());
    expect(await askAll([await loadedBot.makePlayer(() => 0)])).toEqual(["raise"]);
  });

  it("lets a bot refuse a table, and does not ask one that has no check", async () => {
    const source = (options) => `from razz_arena import serve
def check(table, setup):
    return None if table["seats"] == 2 else {"refusal": f"{1 / table['rules']['ante']} {setup.params}"}
serve(lambda setup: None, ${options})`;
    const [checking, other] = [await load(source("check_table=check")), await load(source(""))];
    onTestFinished(() => (checking.close(), other.close()));
    const table = { seats: 3, rules: resolveRules({ ante: 2 }), levels: [] };
    expect(await checking.checkTable({ ...table, seats: 2 })).toBeNull();
    expect(await checking.checkTable(table)).toEqual({ refusal: "0.5 {}" });
    await expect(checking.checkTable({ ...table, rules: { ante: 0 } })).rejects.toThrow("ZeroDivisionError");
    expect(await other.checkTable(table)).toBeNull();
  });

  it.for([
    ["def", "while not DONE: time.sleep(0.001)"],
    ["async def", "while not DONE: await asyncio.sleep(0.001)"],
  ])("answers other players while some wait in a %s", async ([kind, wait]) => {
    const source = `import asyncio, random, time
from razz_arena import serve
DONE = []
class P:
    def __init__(self, setup): pass
    ${kind} act(self, view):
        if view.pot == 7:
            ${wait}
        if view.pot == 9: DONE.append(1)
        return str(random.random())
serve(P)`;
    await withPlayers(source, 4, [1, 1, 1, 1], async ([quick, ...slow]) => {
      const waiting = Promise.all(slow.map((player) => player.act(viewWith(2))));
      const first = await quick.act(viewWith());
      await quick.act(viewWith(4));
      expect(await waiting).toEqual([first, first, first]);
    });
  });

  it("with concurrency, hands act_batch whole batches, and does not ask a failed one again", async () => {
    const source = `from razz_arena import serve
sizes = []
def act_batch(players, views):
    sizes.append(len(views))
    return [str(sizes)] * len(views) if len(sizes) > 1 else 1 / 0
serve(lambda setup: None, act_batch=act_batch)`;
    await withPlayers(source, 20, Array(20).fill(1), async (players) => {
      const outcomes = await Promise.allSettled(players.map((player) => player.act(viewWith())));
      expect(outcomes.map(({ status }) => status)).toEqual(Array(20).fill("rejected"));
      expect(await players[0].act(viewWith())).toBe("[20, 1]");
    });
  });

  it("unpacks the view that JSON would give, in batches of any games", async () => {
    const source = `import json, pickle
from razz_arena import View, serve
def tried(method, index):
    try: return method(index)
    except IndexError as error: return str(error)
def read(view):
    parts = [getattr(view, name) for name in dir(View) if not name.startswith("_")]
    return repr([view, *([tried(part, index) for index in range(-1, 15)] if callable(part) else part for part in parts)])
class P:
    def __init__(self, setup): pass
    def act(self, view):
        kept, text = pickle.loads(pickle.dumps(view)), json.dumps(view.data, separators=(",", ":"))
        assert type(view) is not View and read(view) == read(kept) == read(View(json.loads(text)))
        assert view.cards is view.data["cards"] and view.up_cards(0) is view.data["upCards"][0]
        view.rules["ante"] = "spoiled for this view alone"
        return text
serve(P)`;
    const hands = fc.sample(anyGame, { seed: 22, numRuns: 30 }).flatMap((game) => {
      const decisions = [];
      for (const hand = startGame(game); hand.actor >= 0; playOn(hand, game, hand.history.length + 1))
        decisions.push(hand.clone());
      return decisions;
    });
    const views = hands.map((hand) => viewOf(hand, [7, 6, 5, 4, 3, 2, 1, 0]));
    const answers = await withPlayers(source, null, Array(views.length).fill(1), (players) =>
      Promise.all(players.map((player, at) => player.act(views[at]))),
    );
    expect(answers).toEqual(views.map((view) => JSON.stringify(view)));
    expect(hands.some((hand) => hand.community >= 0)).toBe(true);
  });

  it("takes views as JSON from an arena that does not pack them", () => {
    const calls = [
      { type: "new", player: 1, seed: 0 },
      { type: "act", player: 1, view: viewOf(play({}, ["A2 3", "45 K"])) },
    ];
    const lines = [
      { protocol: "razz-bot/1", params: {}, files: {} },
      ...calls.map((call, id) => ({ id, drop: [], calls: [call] })),
    ];
    const output = execFileSync(python, ["-B", join(ROOT, "configs/python/steady.py")], {
      env: { ...process.env, PYTHONPATH: join(ROOT, "clients/python") },
      input: lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    });
    expect(String(output)).toContain('{"id":1,"answers":["raise"]}');
  });

  it("describes a view as the arena does", () => {
    const [key, stream, hand] = [keyOf("describe", ""), new Stream(), new Hand()];
    const views = [];
    for (let deal = 0; deal < 90; deal++) {
      stream.seed(key, deal, 0);
      const seats = [2, 3, 8][deal % 3];
      const stack = deal % 5 === 0 ? "deep" : Array.from({ length: seats }, () => 1 + stream.below(90));
      hand.setRules(
        resolveRules({ preset: deal % 2 ? "casino" : "classic", stack, cap: deal % 5 === 1 ? "none" : 4 }),
        seats,
      );
      hand.deal.shuffle(key, deal, seats);
      for (hand.start(); hand.actor >= 0; hand.act([0, 2, 2][stream.below(30)] ?? 1)) views.push(viewOf(hand).toJSON());
    }
    const script = `import json, sys, razz_arena as r; json.dump([r.describe_view(r.View(v)) for v in json.load(sys.stdin)], sys.stdout)`;
    const options = { cwd: join(ROOT, "clients/python"), input: JSON.stringify(views), maxBuffer: Infinity };
    const texts = JSON.parse(String(execFileSync(python, ["-B", "-c", script], options)));
    views.forEach((view, at) => expect(texts[at]).toBe(describeView(view)));
    expect(new Set(texts.join().match(/ran short|post the bring-in|all that you have|not capped/g)).size).toBe(4);
  });
});

describe.skipIf(process.platform !== "linux")("a script that does not start is told why (needs Linux)", () => {
  it.for([
    ["#!/bin/sh\r\n", "its #! line ends as on Windows"],
    ["#!/usr/bin/env sh\r\n", "its #! line ends as on Windows"],
    ["#!/no/such/python -u\n", 'its #! line names "/no/such/python", which does not exist'],
    [`#!/bin/sh\nread line; printf '{"protocol":"razz-bot/1"}'; read line`, "flush standard output"],
  ])("%j", async ([source, cause]) => {
    await expect(load(source, null, ["./bot"])).rejects.toThrow(cause);
  });
});
