import { cpSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { reportData } from "#src/commands/report/data.js";
import { labelsOf } from "#src/commands/report/labels.js";
import { pageOf } from "#src/commands/report/sections.js";
import { meetingsOf } from "#src/standings/meetings.js";
import { readResults } from "#src/store/stored-summary.js";
import { exportLeaderboard, replay, report, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, razz, read, write } from "../razz.js";

const executablePath = program("chromium", "chromium-browser", "google-chrome");
const ODD = `</script><img src=x>&"'`;
const root = folder({ "broken.js": "export default 7;", "notes.html": "mine" });
const at = (name) => join(root, name);
const quiet = { workers: 1, onWarning() {} };
const league = (hands) => ({
  name: ODD,
  seed: 1,
  format: "round-robin" as const,
  hands,
  dealsPerMatch: 10,
  onFault: "fold" as const,
  bots: [{ name: ODD, path: "builtin:tight" }, "builtin:call", "builtin:random", at("broken.js")],
});
let summary;
let reported;

beforeAll(async () => {
  summary = await run(league(810), { ...quiet, out: at("league") });
  reported = await razz(root, "report", "league", "--workers", "1");
});

test("the command writes the report into the run's folder", () => {
  expect(reported).toMatchObject({
    code: 0,
    stdout: `The report is in ${join("league", "report.html")}\n`,
    stderr: "",
  });
});

test("--json is refused where the page itself goes to standard output", async () => {
  expect(await razz(root, "report", "league", "--out", "-", "--json")).toMatchObject({ code: 2, stdout: "" });
});

test("a bot's course passes through the score of a shorter run, and ends on the summary's interval", async () => {
  const shorter = await run(league(200), { ...quiet, out: at("shorter") });
  for (const { row, course } of (await reportData(at("league"), quiet)).bots) {
    // The timeline keeps whole chips for each match.
    expect(course.find(({ plays }) => plays === 200).rate.value).toBeCloseTo(
      shorter.bots.find(({ name }) => name === row.name).bb100,
      0,
    );
    const { plays, total } = course.at(-1);
    expect(plays).toBe(810);
    expect(total.low).toBeCloseTo(8.1 * row.ci95[0], 6);
  }
  for (const name of ["checkpoint.json", "checkpoint.previous.json"]) rmSync(at(`shorter/${name}`), { force: true });
  await expect(report(at("shorter"), { ...quiet, out: at("notes.html") })).rejects.toThrow("`force: true`");
  expect(read(at("notes.html"))).toBe("mine");
  expect(await report(at("shorter"), quiet)).toContain("has no checkpoint");
});

test("twenty bots that raise to the cap, eight at a table, take under 3 MB with a full timeline", async () => {
  const bots = Array(20).fill("builtin:raise");
  await run(
    {
      seed: 1,
      format: "round-robin",
      seats: 8,
      tables: 5,
      hands: 64,
      duplicate: false,
      dealsPerMatch: 1,
      estimator: "plain",
      bots,
    },
    { ...quiet, out: at("twenty") },
  );
  write(root, { "twenty.html": read(at("league/report.html")) });
  await report(at("twenty"), { ...quiet, out: at("twenty.html") });
  expect(read(at("twenty.html"))).toContain("raise-20");
  expect(statSync(at("twenty.html")).size).toBeLessThan(3e6);
});

test("tables that had fresh cards are not said to have had duplicate dealing", async () => {
  const data = await reportData(at("league"), quiet);
  const pageWith = (freshCards) => pageOf({ ...data, summary: { ...data.summary, freshCards } });
  expect(pageWith(undefined)).toContain("Duplicate dealing;");
  expect(pageWith(["call"])).toContain("but independent deals at 3 tables");
  expect(pageWith(["call", "random", ODD])).not.toMatch(/duplicate dealing/i);
});

test("with three seats, a cell's interval is that of the gauntlet's lead", async () => {
  const bots = ["builtin:tight", "builtin:call", "builtin:random", "builtin:raise"];
  const config = { seed: 1, format: "gauntlet" as const, seats: 3, hands: 600, dealsPerMatch: 4, bots };
  const { gauntlet } = await run(config, { ...quiet, out: at("three") });
  const { job, summary: stored, state } = await readResults(at("three"));
  for (const { name, lead } of gauntlet.opponents) {
    const { ci95 } = meetingsOf(job, stored, state, Infinity).get("tight").get(name);
    expect(ci95).toEqual(lead.ci95.map((limit) => expect.closeTo(limit, 6)));
  }
});

test.each([
  [["tight-aggressive-2026-enterWith-5", "tight-aggressive-2026-enterWith-6"], /^tight.*….*With-[56]$/],
  [["sweep-2026-steal-0.25-and-one-long-ending", "sweep-2026-steal-0.35-and-one-long-ending"], /^sw.*…0\.[23]5/],
  [["00", "01", "10", "11"].map(([a, b]) => ["", a, b, ""].join("-the-same-long-part-")), /^[1-4] /],
])("labels keep %j apart", (names, shape) => {
  const { labels, width } = labelsOf(names, 124);
  expect(new Set(labels).size).toBe(names.length);
  for (const label of labels) expect(label).toMatch(shape);
  expect(width).toBeLessThanOrEqual(124);
});

test("a freezeout's ranking keeps its share of wins, and shows what it is sorted by", async () => {
  const bots = ["builtin:raise", "builtin:call", "builtin:random", "builtin:tight"];
  const cup = (rankBy) =>
    run({ seed: 1, format: "freezeout", seats: 2, tournaments: 3, rankBy, bots }, { ...quiet, out: at(rankBy) });
  const { name, score } = (await cup("nash")).ranking.places.at(-1);
  const page = await report(at("nash"), quiet);
  const figure = `${(100 * score).toFixed(1)}%`;
  for (const part of ["<th>win share</th>", `<title>${name}: ${figure} `, `${name}</bdi></td><td>${figure}<`])
    expect(page).toContain(part);
  await cup("runoff");
  expect((await report(at("runoff"), quiet)).match(/(?<=<td>)(final|round \d)/g)).toEqual([
    "final",
    "final",
    "round 2",
    "round 1",
  ]);
});

test("a field that has to be ranked again shows its progress, in a page or in a table", async () => {
  cpSync(at("league"), at("killed"), { recursive: true });
  rmSync(at("killed/summary.json"));
  const makers = [
    (onProgress) => report(at("killed"), { ...quiet, onProgress }),
    (onProgress) => report(at("killed"), { ...quiet, for: "call", onProgress }),
    (onProgress) => exportLeaderboard(at("killed"), { format: "csv", onProgress }),
  ];
  for (const make of makers) {
    const shares = [];
    await make(({ ranked }) => shares.push(ranked));
    expect(shares.some((share) => share > 0 && share < 1)).toBe(true);
  }
});

describe.skipIf(!executablePath)("in a browser (needs chromium)", () => {
  const trouble = [];
  let browser;
  let page;
  const open = (name) => page.goto(pathToFileURL(at(name)).href);
  const cellsOf = (selector) =>
    page.$$eval(`${selector} tbody tr`, (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const numberOf = (text) => Number(text.replace(/[,±%]/g, ""));

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage();
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("request", (request) => request.isNavigationRequest() || trouble.push(request.url()));
    await open("league/report.html");
  });
  afterAll(() => browser?.close());

  test("the figures are the summary's, and names are text", async () => {
    const ranked = summary.bots.slice(0, 3);
    expect(
      (await cellsOf("#leaderboard")).map(([, name, ...figures]) => [name, ...figures.slice(0, 4).map(numberOf)]),
    ).toEqual(
      ranked.map(({ name, hands, chips, bb100, ci95 }) => [
        name,
        hands,
        chips,
        expect.closeTo(bb100, 1.9),
        expect.closeTo(ci95[1] - bb100, 1.9),
      ]),
    );
    expect((await cellsOf("#style")).map((cells) => numberOf(cells[1]))).toEqual(
      ranked.map(({ style }) => expect.closeTo(100 * style.enters, 0.9)),
    );
    const [winner, loser] = summary.tables[0].bots;
    expect(await page.textContent("#meetings")).toContain(
      `${winner.name} against ${loser.name}: +${winner.bb100.toFixed(2)}`,
    );
    expect(await page.textContent("#leaderboard")).toContain("broken is disqualified");
    expect(await page.textContent("#reproduce")).toMatch(
      new RegExp(`razz reproduce league.*--seed 1 --hands 810.*${summary.digest}`),
    );
    expect([await page.textContent("h1"), await page.locator("img").count()]).toEqual([ODD, 0]);
  });

  test("the viewer steps through the hand that replay shows", async () => {
    await page.click('[data-bot="1"]');
    await page.locator(".panel:visible [data-hand]").nth(3).click();
    const [, hand, table] = /--hand (\d+) --table (\d+)/.exec(await page.textContent("#command"));
    const { story } = await replay(at("league"), { ...quiet, hand, table });
    const stateNow = async () => [await page.textContent("#pot"), await page.locator(".card").count()];
    expect(await stateNow()).toEqual(["Pot 2", 6]);
    await page.click("#next");
    await page.keyboard.press("ArrowRight");
    expect(await stateNow()).toEqual([`Pot ${story.actions[1].pot}`, 6]);
    await page.click("#last");
    expect(await stateNow()).toEqual([`Pot ${story.pots[0].chips}`, story.seats.flatMap(({ cards }) => cards).length]);
    const { chips } = story.seats.find(({ name }) => name === summary.bots[1].name);
    expect(chips).toBeLessThan(0);
    expect(await page.textContent(".hero .said")).toContain(String(chips));
    expect(await page.locator(".won .name").allTextContents()).toEqual([story.seats[story.pots[0].winners[0]].name]);
  });

  test("every chart has a button, which saves it as well-formed SVG with its own colours", async () => {
    expect(await page.locator("figure").count()).toBe(await page.locator("figure .save").count());
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#winnings .save")]);
    const saved = await page.evaluate(
      (text) => {
        const chart = new DOMParser().parseFromString(text, "image/svg+xml");
        return {
          names: [...chart.querySelectorAll(".series text")].map((name) => name.textContent),
          stroke: chart.querySelector(".line").getAttribute("stroke"),
        };
      },
      read(await download.path()),
    );
    expect(download.suggestedFilename()).toBe("winnings.svg");
    expect(saved).toEqual({
      names: expect.arrayContaining(["call", expect.stringContaining("</script><img")]),
      stroke: "rgb(0, 114, 178)",
    });
  });

  test("it fits a phone, and turns dark with it", async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.emulateMedia({ colorScheme: "dark" });
    expect(
      await page.evaluate(() => [
        document.documentElement.scrollWidth,
        getComputedStyle(document.body).backgroundColor,
      ]),
    ).toEqual([360, "rgb(17, 20, 24)"]);
  });

  test("a freezeout is ranked by its prizes", async () => {
    const cup = await run(
      { seed: 1, format: "freezeout", tournaments: 3, bots: ["builtin:raise", "builtin:call", "builtin:random"] },
      { ...quiet, out: at("cup") },
    );
    expect(await report(at("cup"), { ...quiet, out: at("cup.html") })).not.toMatch(/NaN|undefined|bb100/);
    await open("cup.html");
    expect((await cellsOf("#leaderboard")).map((cells) => parseFloat(cells[5]))).toEqual(
      cup.bots.map(({ tournaments }) => expect.closeTo(100 * tournaments.prizeShare.mean, 0.9)),
    );
    expect(await page.textContent("#command")).toContain("--tournament");
    expect(await page.textContent("#leaderboard")).toMatch(/wins.*win share.*100.0% to place 1\. .* played 3 times/);
  });

  test("through all that, there is no console message and no request", () => expect(trouble).toEqual([]));
});
