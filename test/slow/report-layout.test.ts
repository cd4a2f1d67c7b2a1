// The report of twenty bots with awkward names, as a browser lays it out.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { exportLeaderboard, grade, replay, report, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, read } from "../razz.js";

const executablePath = program("chromium", "chromium-browser", "google-chrome");
const HEBREW = "שחקן זהיר";
const NAMES = [
  ...[5, 6, 9].map((enterWith) => `tight-aggressive-experiment-2026-enterWith-${enterWith}`),
  ...[1, 2, 3, 4].map((version) => `my-razz-bot-v${version}`),
  ...[25, 35].map((steal) => `sweep-2026-steal-0.${steal}-with-the-same-long-ending`),
  ...["一", "二"].map((number) => `ラズの達人ボット改良版その${number}`),
  "W".repeat(40),
  "MAXIMUM-AGGRESSION-MODE-ON-EVERY-STREET",
  "Широкий-Жадный-Шулер-Щедрый",
  "Осторожный",
  HEBREW,
  "בוט-2",
  "a",
  "b, c",
  "=sum",
];

describe.skipIf(!executablePath)("in a browser (needs chromium)", () => {
  const out = join(folder(), "run");
  let summary;
  let browser;
  let page;
  const saved = async (selector) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    return read(await download.path());
  };

  beforeAll(async () => {
    const kinds = ["tight", "loose", "call", "raise", "random"];
    const bots = NAMES.map((name, index) => ({ name, path: `builtin:${kinds[index % kinds.length]}` }));
    summary = await run({ seed: 1, format: "round-robin", hands: 160, dealsPerMatch: 2, bots }, { workers: 1, out });
    await report(out, { workers: 1, out: join(out, "report.html") });
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage({ colorScheme: "dark" });
    await page.goto(pathToFileURL(join(out, "report.html")).href);
  });
  afterAll(() => browser?.close());

  test.each([390, 1280])(
    "at %i pixels, labels are unique, inside their picture and clear of other text",
    async (width) => {
      await page.setViewportSize({ width, height: 800 });
      const charts = await page.$$eval("svg[role]:visible", (all) =>
        all.map((chart) => {
          const frame = chart.getBoundingClientRect();
          const texts = [...chart.querySelectorAll("text")].map((text) => ({
            text,
            box: text.getBoundingClientRect(),
          }));
          const labels = texts.filter(({ text }) => text.matches(".label"));
          const meet = (a, b) => a.left < b.right && b.left < a.right && a.top + 4 < b.bottom && b.top + 4 < a.bottom;
          const misplaced = [
            ...texts.filter(
              ({ box }) => box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1,
            ),
            ...labels.filter((label) => texts.some((other) => other !== label && meet(label.box, other.box))),
          ];
          return {
            labels: new Set(labels.map(({ text }) => text.textContent)).size,
            misplaced: misplaced.map(({ text }) => text.textContent),
          };
        }),
      );
      expect(charts).toEqual([20, 20, 20, 0, 0, 0].map((labels) => ({ labels, misplaced: [] })));
      expect((await page.locator("[data-bot]").allInnerTexts()).toSorted()).toEqual(NAMES.toSorted());
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    },
  );

  test("a figure keeps its sign in front after a right-to-left name", async () => {
    await page.click(`[data-bot]:has-text("${HEBREW}")`);
    await page.locator("#leaderboard .mark:visible", { hasText: HEBREW }).hover();
    for (const selector of [".panel:visible h3", "#leaderboard .readout"]) {
      const [sign, digit] = await page
        .locator(selector)
        .first()
        .evaluate(({ lastChild: text }) =>
          [0, 1].map((offset) => {
            const range = document.createRange();
            range.setStart(text, text.data.search(/[+-]\d/) + offset);
            range.setEnd(text, range.startOffset + 1);
            return range.getBoundingClientRect().left;
          }),
        );
      expect(sign).toBeLessThan(digit);
    }
  });

  test("the arrow keys read out a cell with its interval, and pick out a line", async () => {
    await page.locator("#meetings svg[role]:visible").focus();
    for (const key of ["ArrowRight", "ArrowDown", ...Array(19).fill("ArrowRight")]) await page.keyboard.press(key);
    const pair = [summary.bots[1].name, summary.bots[19].name];
    const table = summary.tables.find(({ bots }) => bots.every(({ name }) => pair.includes(name)));
    const { bb100, ci95 } = table.bots.find(({ name }) => name === pair[0]);
    const figures = (await page.textContent("#meetings .readout")).match(/[+-]\d+\.\d\d\b(?!-)/g).map(Number);
    expect(figures).toEqual([bb100, ...ci95].map((figure) => expect.closeTo(figure, 1.9)));

    await page.locator("#winnings svg:visible").focus();
    await page.keyboard.press("ArrowDown");
    const opacities = await page.$$eval(".wide .series", (all) => all.map((line) => getComputedStyle(line).opacity));
    expect(opacities).toEqual(["1", ...Array(19).fill("0.2")]);
  });

  test("a saved chart says what it shows, and is light in dark mode", async () => {
    const chart = await saved(".panel:visible .save");
    for (const part of [HEBREW, "bb100 by door card", "orange", 'fill="rgb(28, 33, 39)"'])
      expect(chart).toContain(part);
    expect(chart).not.toContain("rgb(233, 236, 239)");
  });

  test("each table saves as CSV", async () => {
    expect(await saved("#leaderboard .csv")).toBe(await exportLeaderboard(out, { format: "csv" }));
    const { enters, raises, showdowns, showdownWins } = summary.bots.find(({ name }) => name === "b, c").style;
    expect(await saved("#style .csv")).toContain(`\n"b, c",${[enters, raises, showdowns, showdownWins].join()}\n`);
    const pairs = (await saved("#meetings .csv")).split("\n").slice(0, -1);
    expect([pairs[0], pairs.length]).toEqual(["\ufeffbot,against,lead,ci95Low,ci95High,significant", 1 + 20 * 19]);
  });

  test("on a phone, the heat map's row names stay while it scrolls", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    const leftOf = async (selector) => (await page.locator(`#meetings ${selector}:visible`).first().boundingBox()).x;
    const before = [await leftOf(".pinned .label"), await leftOf(".mark")];
    await page.locator(".map:visible").evaluate((map) => map.scrollBy(300, 0));
    expect([await leftOf(".pinned .label"), await leftOf(".mark")]).toEqual([before[0], before[1] - 300]);
  });

  test("on a phone, every cell of every table is on the screen, under its title", async () => {
    const edges = await page.$$eval("td", (all) => all.map((cell) => cell.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThanOrEqual(390);
    const margin = page.locator("#leaderboard td", { hasText: "±" }).first();
    expect(await margin.evaluate((cell) => getComputedStyle(cell, "::before").content)).toBe('"95%"');
  });

  test("the viewer's buttons stay where they are through a hand", async () => {
    const topOf = () => page.$eval("#next", (button) => button.getBoundingClientRect().top + scrollY);
    const before = await topOf();
    await page.click("#last");
    expect(await topOf()).toBe(before);
  });

  test("a saved chart of twenty bots gives each number's name in full, and a heat map numbers its rows once", async () => {
    for (const section of ["#winnings", "#meetings"]) {
      const chart = await saved(`${section} .save`);
      summary.bots.forEach(
        ({ name }, index) => /^[\w.-]+$/.test(name) && expect(chart).toContain(`${index + 1}\u00a0${name}`),
      );
    }
    expect(await page.locator("#winnings .wide .ring").count()).toBe(20);
    const rows = await page.locator("#meetings svg[role]:visible .label").allTextContents();
    expect(rows.map((label) => /^(\d+ )+/.exec(label)[0])).toEqual(NAMES.map((_, index) => `${index + 1} `));
  });

  test("printed on A4 with margins of 2 cm, every column is on the page", async () => {
    await page.setViewportSize({ width: 642, height: 970 });
    await page.emulateMedia({ media: "print" });
    const edges = await page.$$eval("th, td, text", (all) => all.map((part) => part.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThanOrEqual(643);
    expect(await page.locator("#leaderboard th:visible").count()).toBe(await page.locator("#leaderboard th").count());
    expect(await page.locator("#meetings .mark:visible").count()).toBe(400);
  });

  test("a graded report leads from each kind of mistake to its worst hand, and prints its shading", async () => {
    const graded = join(folder(), "graded");
    const options = {
      workers: 1,
      bot: "call",
      against: "builtin:tight",
      hands: 60,
      effort: 20,
      out: graded,
      onWarning() {},
    };
    await grade({ seed: 1, bots: ["builtin:call"] }, options);
    await report(graded, { workers: 1, out: join(graded, "report.html") });
    await page.goto(pathToFileURL(join(graded, "report.html")).href);
    expect(await page.$eval(".shade", (cell) => getComputedStyle(cell).printColorAdjust)).toBe("exact");
    await page.emulateMedia({ media: "screen" });
    expect([await page.locator("figure").count(), await page.textContent('[data-bot][aria-pressed="true"]')]).toEqual([
      0,
      "call",
    ]);

    const kinds = await page.locator("#grade table").nth(1).locator("tbody tr").all();
    expect(kinds.length).toBeGreaterThan(3);
    for (const kind of kinds) {
      await kind.locator("button").click();
      const [description, hand] = [
        await kind.locator("td").first().textContent(),
        /\d+$/.exec(await page.textContent("#command"))[0],
      ];
      const street =
        3 + ["third", "fourth", "fifth", "sixth", "seventh"].findIndex((name) => description.includes(name));
      expect(await page.locator("#grade .hero.acting .card").count()).toBe(street);
      const { notes } = await replay(graded, { workers: 1, hand });
      const remark = await page.textContent(".remark");
      expect(notes.some(({ text }) => remark.startsWith("worth:") && text.startsWith(remark))).toBe(true);
    }
  });
});
