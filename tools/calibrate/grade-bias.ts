// Whether a grade agrees with a long run for awkward bots and tables, and finds a leak that was planted.
import { randomInt } from "node:crypto";
import { DEFAULT_EFFORT } from "#src/commands/grade/grader.js";
import { type Answer, type GradeSpot, type Player, suitOf, type View } from "razz-arena";
import { loadedBotsOf, type MakePlayer } from "./bots.ts";
import { biasOf, gradePool, longRun, type Pairing } from "./graded.ts";
import type { Cut, Figure } from "./study.ts";

/** A bias does not shrink with the effort, so many hands at a low one show it best. */
const EFFORT = 64;

/** A built-in bot, but for the decisions at which `instead` answers. */
async function altered(name: string, instead: (view: View) => Answer | false): Promise<MakePlayer> {
  const [loadedBot] = await loadedBotsOf([name], 1);
  return (random) => {
    const player = loadedBot!.makePlayer(random) as Player;
    return { act: (view) => instead(view) || player.act(view) };
  };
}

function isPlanted({ description }: GradeSpot): boolean {
  return description === "folds on sixth street";
}

/** One interval in twenty misses, so the leak's cost is held against a long run over many seeds. */
async function* costOfLeak(pairing: Pairing, seeds: number): AsyncGenerator<Figure> {
  const played = await longRun(pairing, 1e6);
  const truth = -played.mean;
  const found: (GradeSpot | undefined)[] = [];
  for (let seed = 0; seed < seeds; seed++) {
    const { grade } = await gradePool(pairing, seed === 0 ? "held out" : `held out ${seed}`, 500, DEFAULT_EFFORT / 8);
    found.push(grade.spots.find(isPlanted));
  }
  const covered = found.filter((spot) => spot?.ci95 && spot.ci95[0] <= truth && truth <= spot.ci95[1]).length;
  const value = (100 * covered) / seeds;
  yield { name: "planted leak: truth in the interval", value, unit: "%", least: 90, note: `${seeds} seeds` };
  const costs = found.map((spot) => spot?.bb100 ?? 0);
  const bb100 = costs.reduce((sum, cost) => sum + cost) / seeds;
  const stderr = Math.hypot(...costs.map((cost) => cost - bb100)) / Math.sqrt(seeds * (seeds - 1));
  yield biasOf("planted leak", { bb100, stderr }, { ...played, mean: truth });
}

export default async function* gradeBias({ quick }: Cut): AsyncGenerator<Figure> {
  const [count, long] = quick ? [500, 2e4] : [5000, 2e5];
  const leaky = await altered(
    "cfr",
    (view) => view.street === 6 && view.toCall > 0 && view.lowCards(9) >= 5 && view.lowCards(8) < 5 && "fold",
  );
  const pairing = { bot: leaky, against: "cfr" };
  const { spots } = (await gradePool(pairing, "held out", quick ? 500 : 1000, DEFAULT_EFFORT / (quick ? 8 : 1))).grade;
  const place = spots.findIndex(isPlanted);
  yield { name: "planted leak: place in the list", value: place + 1, unit: "", least: 1, most: 1, note: "" };
  yield* costOfLeak(pairing, quick ? 100 : 400);

  const unseeded = await altered(
    "tight",
    () => randomInt(100) < 15 && (["fold", "call", "raise"] as const)[randomInt(3)]!,
  );
  const suited = await altered("loose", ({ cards }) => suitOf(cards[0]!) === suitOf(cards.at(-1)!) && "raise");
  const cases: [string, Pairing][] = [
    ["adaptive", { bot: "adaptive", against: "cfr" }],
    ["draws from the system", { bot: unseeded, against: "cfr" }],
    ["looks at suits", { bot: suited, against: "cfr" }],
    ["casino rules", { bot: "loose", against: "tight", rules: { preset: "casino" } }],
    ["25 chips", { bot: "tight", against: "loose", rules: { stack: 25 } }],
    ["3 seats, uneven stacks", { bot: "tight", against: "loose", seats: 3, rules: { stack: [12, 40, 90] } }],
    ["6 seats", { bot: "loose", against: "tight", seats: 6 }],
    ["8 seats", { bot: "call", against: "loose", seats: 8 }],
  ];
  for (const [name, each] of cases) {
    const { grade } = await gradePool(each, "held out", each.seats === 8 ? count / 5 : count, EFFORT);
    yield biasOf(name, grade, await longRun(each, long));
  }
}
