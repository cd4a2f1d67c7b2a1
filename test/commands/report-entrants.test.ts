// What a contest's entrants are sent, and what they must never be.
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { checksumOf } from "#src/store/stored-json.js";
import { exportLeaderboard, exportMatrix, formatReplay, grade, replay, report, run } from "../../dist/index.js";
import { folder, razz, read, write } from "../razz.js";

const SEED = "the-seed-of-every-week-to-come";
const quiet = { workers: 1, onWarning() {} };
const bot = (body) => `export default () => ({ act(view) { ${body} } });`;
/** Seven cards in order name one deal. */
const HELD = `"held " + view.cards.join("-")`;
const cwd = folder({
  "ann.js": bot(
    `if (view.street === 7) throw new Error(${HELD}); return view.street === 4 && view.cards[3] % 2 ? "shove" : "call";`,
  ),
  "bob.js": bot(`if (view.street === 5) throw new Error("a secret of bob"); return "raise";`),
  "cat.js": "throw new Error('a secret of cat');",
  "dan.js": bot(`if (view.street === 7) process.exit(1 + view.cards[0]); return "call";`),
});
const sandboxed = (name) => ({ name, path: join(cwd, `${name}.js`), sandbox: true });
const config = {
  seed: SEED,
  format: "round-robin" as const,
  hands: 60,
  dealsPerMatch: 1,
  onFault: "fold" as const,
  bots: [
    ...["ann", "bob", "cat"].map(sandboxed),
    join(cwd, "dan.js"),
    { name: "../Eve", path: "builtin:call" },
    "builtin:tight",
  ],
};
const out = join(cwd, "week");
const handsOf = (page) => [...page.matchAll(/data-hand='(.*?)'/g)].map(([, hand]) => JSON.parse(hand));
const textOf = (page) =>
  page
    .replace(/<(script|style)[^]*?<\/\1>/g, "")
    .replace(/<[^>]*>/g, " ")
    .replace(/ +/g, " ");
let summary;
let pages;

beforeAll(async () => {
  summary = await run(config, { ...quiet, out });
  const { stdout } = await razz(cwd, "report", "week", "--for", "all", "--json", "--workers", "1");
  pages = Object.fromEntries(
    Object.entries<string>(JSON.parse(stdout).pages).map(([name, path]) => [name, read(cwd, path)]),
  );
});

describe("an entrant's page", () => {
  test("is written for each entry, inside the folder whatever its name", () => {
    expect(Object.keys(pages).toSorted()).toEqual(summary.bots.map(({ name }) => name).toSorted());
    expect(readdirSync(join(out, "entrants"))).toHaveLength(6);
  });

  test("has its place, its result against each opponent, and its faults", () => {
    const { place } = summary.ranking.places.find(({ name }) => name === "ann");
    const { faults } = summary.bots.find(({ name }) => name === "ann");
    const text = textOf(pages.ann);
    expect(text).toContain(`ann has place ${place} of 4`);
    for (const { bots } of summary.tables.filter((table) => table.bots.some(({ name }) => name === "ann"))) {
      const [own, rival] = bots[0].name === "ann" ? bots : bots.toReversed();
      expect(text).toContain(`${rival.name} ${own.bb100 > 0 ? "+" : ""}${own.bb100.toFixed(2)} ±`);
    }
    const [errors, answers] = /threw an error (\d+) gave an answer that is not allowed (\d+) /.exec(text).slice(1);
    expect(Number(errors) + Number(answers)).toBe(faults);
    const bobs = summary.bots.find(({ name }) => name === "bob").faults;
    expect(textOf(pages.bob)).toContain(`times threw an error ${bobs} The messages`);
    expect(text).toMatch(/threw Error: held [\d-]+\nat \S*ann.js:1/);
    expect(text).toContain("shove");
  });

  test("of a folder that has errors and illegal answers as one count, says so", async () => {
    const older = join(cwd, "older");
    cpSync(out, older, { recursive: true });
    const { ledger, format } = JSON.parse(read(older, "checkpoint.json"));
    delete ledger.totals.faultKinds;
    write(older, { "checkpoint.json": JSON.stringify({ format, sha256: checksumOf(ledger), ledger }) });
    const { faults } = summary.bots.find(({ name }) => name === "ann");
    expect(textOf(await report(older, { ...quiet, for: "ann" }))).toContain(
      `times threw an error, or gave an answer that is not allowed ${faults} `,
    );
  });

  test("says why an entry did not load, or how it broke down", () => {
    expect(textOf(pages.cat)).toMatch(/cat is disqualified, .*: it does not load.*a secret of cat/s);
    expect(textOf(pages.dan)).toMatch(/it broke down 5 times.* exited 5 .*It exited /s);
  });

  test("has nothing of another entry's errors or code", () => {
    const secrets = {
      ann: /held \d|shove|ann\.js/,
      bob: /secret of bob|bob\.js/,
      cat: /secret of cat|cat\.js/,
      dan: /process\.exit|dan\.js/,
    };
    for (const [name, page] of Object.entries<string>(pages)) {
      for (const [owner, secret] of Object.entries(secrets))
        expect([name, owner, secret.test(page)]).toEqual([name, owner, name === owner]);
    }
  });

  test("has only cards that are drawn anew each time, even if the entry throws them", async () => {
    const cardsIn = (page) => [
      ...page.match(/held [\d-]+/g),
      ...handsOf(page).flatMap(({ seats }) =>
        seats.filter(({ isHero, cards }) => isHero && cards.length > 12).map(({ cards }) => cards),
      ),
    ];
    const again = cardsIn(await report(out, { ...quiet, for: "ann" }));
    expect(again.length).toBeGreaterThan(3);
    expect(cardsIn(pages.ann).filter((cards) => again.includes(cards))).toEqual([]);
    expect(read(out, "checkpoint.json")).toMatch(/held \d/);
    for (const cards of again) expect(read(out, "checkpoint.json")).not.toContain(cards);
  });

  test("is refused for a name that the run lacks, and never takes a user's file", async () => {
    await expect(report(out, { ...quiet, for: "zoe" })).rejects.toThrow("no entry of that name. It has ann, bob");
    write(cwd, { "sent/tight.html": "my notes" });
    const { code, stderr } = await razz(cwd, "report", "week", "--for", "tight", "--out", "sent/tight.html");
    expect([code, read(cwd, "sent/tight.html"), readdirSync(join(cwd, "sent"))]).toEqual([
      2,
      "my notes",
      ["tight.html"],
    ]);
    expect(stderr).toContain("--force");
  });

  test("of a freezeout gives its share of the prizes", async () => {
    const cup = join(cwd, "cup");
    await run(
      {
        seed: SEED,
        format: "freezeout",
        tournaments: 2,
        onFault: "fold",
        bots: [join(cwd, "bob.js"), "builtin:raise", "builtin:call"],
      },
      { ...quiet, out: cup },
    );
    const page = await report(cup, { ...quiet, for: "bob" });
    expect(textOf(page)).toMatch(/% prize share.*a secret of bob/s);
    expect(textOf(page)).not.toMatch(/NaN|undefined|bb100/);
    expect(page).not.toContain(SEED);
  });
});

test("nothing that is made to be sent has a contest's seed, and nothing public an entry's words or a hand", async () => {
  const page = await report(out, quiet);
  const tables = [exportLeaderboard, exportMatrix].flatMap((make) =>
    (["csv", "markdown", "latex"] as const).map((format) => make(out, { format })),
  );
  const published = [page, ...(await Promise.all(tables))];
  const seen = await replay(out, { ...quiet, hand: 1, as: "ann" });
  const sent = [...Object.values(pages), JSON.stringify(seen), formatReplay(seen)];

  for (const text of [...published, ...sent]) expect(text).not.toContain(SEED);
  for (const text of published) expect(text).not.toMatch(/held \d|secret of|process\.exit/);
  expect(handsOf(page)).toEqual([]);
  expect(textOf(page)).toContain("dan is disqualified");

  const revealed = await report(out, { ...quiet, reveal: true });
  for (const secret of [SEED, "a secret of cat", "process.exit"]) expect(revealed).toContain(secret);
  expect(handsOf(revealed)).not.toEqual([]);
});

test("the report of a grade on a contest's seed has no card, even if the graded bot is the organiser's", async () => {
  const graded = join(cwd, "graded");
  const { costliest } = await grade(
    { seed: SEED, bots: [sandboxed("bob"), "builtin:call"] },
    { ...quiet, bot: "call", against: "builtin:tight", hands: 10, effort: 5, out: graded },
  );
  const page = await report(graded, quiet);
  expect(page).not.toContain(SEED);
  expect(handsOf(page)).toEqual([]);
  expect(textOf(page)).toContain("kind of mistake");
  expect(textOf(page)).not.toMatch(/\b[2-9TJQKA][cdhs] [2-9TJQKA][cdhs]\b/);
  const revealed = await report(graded, { ...quiet, reveal: true });
  expect(textOf(revealed)).toContain(`[${costliest[0].cards.slice(0, 5)}]`);
  expect(handsOf(revealed)).not.toEqual([]);
});

test("a league's first week is a contest, though it has no sandbox and is ranked by the mean", async () => {
  write(cwd, { "handed-in/gus.js": bot(`return "call";`), "handed-in/hal.js": bot(`return "raise";`) });
  const first = join(cwd, "first-week");
  await run({ seed: SEED, hands: 10, bots: [join(cwd, "handed-in/*.js")] }, { ...quiet, out: first });
  const page = await report(first, quiet);
  expect(page + (await exportLeaderboard(first, { format: "markdown" }))).not.toContain(SEED);
  expect(handsOf(page)).toEqual([]);
});

test("a grade that was stopped does not look complete in its report or its tables", async () => {
  const stopped = join(cwd, "stopped");
  const go = (options) =>
    grade(
      { seed: 1, bots: ["builtin:call"] },
      { ...quiet, bot: "call", against: "builtin:tight", effort: 5, out: stopped, ...options },
    );
  await go({ hands: 10 });
  expect(await report(stopped, quiet)).not.toContain("not complete");
  const earlier = read(stopped, "grade.json");
  await go({ hands: 20, resume: true });
  // As if it were stopped while it graded the new hands; and then while it graded its first.
  for (const stop of [() => write(stopped, { "grade.json": earlier }), () => rmSync(join(stopped, "grade.json"))]) {
    stop();
    for (const text of [await report(stopped, quiet), await exportLeaderboard(stopped, { format: "markdown" })]) {
      expect(text).toMatch(/The run is not complete.*The grade is not finished/s);
      expect(text).not.toContain("What its decisions cost");
    }
  }
});

test("the report of a reused run says who took the lead, who is new, who has left and who has moved", async () => {
  const week = (...names) => ({
    seed: 1,
    format: "round-robin" as const,
    hands: 2000,
    bots: names.map((name) => `builtin:${name}`),
  });
  await run(week("call", "loose", "raise"), { ...quiet, out: join(cwd, "first") });
  await run(week("call", "raise", "tight"), { ...quiet, reuse: join(cwd, "first"), out: join(cwd, "second") });
  const text = textOf(await report(join(cwd, "second"), quiet));
  expect(text).toContain("Since the reused run: tight took the lead. tight is new. loose has left.");
});

test("the pages of an overwritten run go with it, and a user's files stay", async () => {
  write(out, { "entrants/notes.html": "mine" });
  await run({ seed: 2, hands: 10, bots: ["builtin:call", "builtin:tight"] }, { ...quiet, out, force: true });
  expect([existsSync(join(out, "entrants/ann.html")), read(out, "entrants/notes.html")]).toEqual([false, "mine"]);
});
