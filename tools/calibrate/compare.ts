// How often `compare` is wrong, for pairs of bots whose true difference is known.
import { isDeepStrictEqual } from "node:util";
import { Deal } from "#src/game/dealer.js";
import type { TaskContext } from "#src/play/tasks/context.js";
import type { Verdict } from "#src/stats/stopping.js";
import { compare, type Config, type Player } from "razz-arena";
import { loadedBotsOf, type MakePlayer } from "./bots.ts";
import type { Cut, Figure } from "./study.ts";
import { openTable, Run } from "./table.ts";
import { type Claim, openComparison, type Pair } from "./versions.ts";

const KINGS_ONLY = 1 << 12;

/** `tight`, but it calls down whenever its door card has this suit. Suits count for nothing, so all four are as good. */
async function stubbornWith(suit: number): Promise<MakePlayer> {
  const [tight] = await loadedBotsOf(["tight"], 1);
  return (random) => {
    const player = tight!.makePlayer(random) as Player;
    return { act: (view) => (+view.upCards(view.seat)[0]! % 4 === suit ? "call" : player.act(view)) };
  };
}

const folder: MakePlayer = () => ({ act: () => "fold" });

/**
 * It folds too, but for one hand in 10,000: three kings come once in 5,525. Against `raise` it then caps four streets and
 * gives up, which costs 121 chips where a fold costs at most 6.
 */
const blunderer: MakePlayer = (random) => ({
  act(view) {
    if (view.invested(view.seat) > 6) return view.street < 7 ? "raise" : "fold";
    return view.rankMask === KINGS_ONLY && random() < 0.5525 ? "raise" : "fold";
  },
});
const BLUNDER_BB100 = (100 * (121 - 6)) / 10 / 10_000;

const deal = new Deal();

function dealsThreeKings({ keys, job: { terms } }: TaskContext, round: number): boolean {
  for (let number = round * terms.dealsPerMatch; number < (round + 1) * terms.dealsPerMatch; number++) {
    deal.shuffle(keys.cards, number, 2);
    if (deal.rankMask(0, 3) === KINGS_ONLY || deal.rankMask(1, 3) === KINGS_ONLY) return true;
  }
  return false;
}

/** What the bot loses against its baseline in bb100, from two plain runs on the same deals. */
async function lossOf({ bot, baseline, opponents }: Pair, rounds: number): Promise<number> {
  const bb100Of = async (version: Pair["bot"]) => {
    const run = new Run(await openTable({ bots: [version, ...opponents] }), "compare, long run");
    run.playTo(rounds);
    return run.result("adjusted").mean;
  };
  return (await bb100Of(baseline)) - (await bb100Of(bot));
}

async function shareOf(verdict: Verdict, name: string, pair: Pair, claim: Claim, seeds: number): Promise<Figure> {
  const play = await openComparison(pair);
  let [count, undecided, hands] = [0, 0, 0];
  for (let seed = 0; seed < seeds; seed++) {
    const result = await play(`compare, ${name}, ${seed}`, claim);
    count += +(result.verdict === verdict);
    undecided += +(result.verdict === "undecided");
    hands += result.hands;
  }
  const length = `${Math.round(hands / seeds).toLocaleString("en")} hands on average`;
  const note = `${seeds} seeds, margin ${claim.margin.toPrecision(3)}, ${length}, ${undecided} undecided`;
  return { name, value: (100 * count) / seeds, unit: "%", note };
}

/** The share of seeds on which every count of workers gives one result. */
async function agreement(
  name: string,
  seeds: number,
  counts: number[],
  play: (seed: string, workers: number) => Promise<unknown>,
): Promise<Figure> {
  let same = 0;
  for (let seed = 0; seed < seeds; seed++) {
    const results: unknown[] = [];
    for (const workers of counts) results.push(await play(`compare, workers, ${seed}`, workers));
    same += +results.every((result) => isDeepStrictEqual(result, results[0]));
  }
  return {
    name,
    value: (100 * same) / seeds,
    unit: "%",
    least: 100,
    note: `${seeds} seeds, ${counts.join(", ")} workers`,
  };
}

export default async function* compareStudy({ quick }: Cut): AsyncGenerator<Figure> {
  const seeds = quick ? 20 : 500;
  const equal: Pair = { bot: await stubbornWith(0), baseline: await stubbornWith(1), opponents: ["loose"] };
  const worse: Pair = {
    bot: ["tight", { enterWith: 7 }],
    baseline: ["tight", { enterWith: 10 }],
    opponents: ["loose"],
  };
  const rare: Pair = { bot: blunderer, baseline: folder, opponents: ["raise"], mayDiffer: dealsThreeKings };
  const margin = (await lossOf(worse, quick ? 1000 : 10_000)) / 2;

  yield { ...(await shareOf("fail", "equally good, called worse", equal, { margin: 2 }, seeds)), most: 5 };
  const five: Pair = { ...equal, opponents: ["loose", "tight", "call", "raise", "random"] };
  const each = { margin: quick ? 6 : 2, each: true };
  // A seed takes over a second, so there are few, and the limit is stricter than the 5% that is promised: at a true rate of
  // 5%, 100 seeds would meet it one time in eight.
  yield {
    ...(await shareOf("fail", "equally good against five opponents, failed by --each", five, each, quick ? 20 : 100)),
    most: quick ? 5 : 2,
  };
  yield { ...(await shareOf("pass", "worse by twice the margin, passed", worse, { margin }, seeds)), most: 1 };
  const rareClaim = { margin: BLUNDER_BB100 / 2 };
  yield {
    ...(await shareOf("pass", "the same from a rare hand, passed", rare, rareClaim, quick ? 10 : seeds)),
    most: 1,
  };

  const play = await openComparison(worse);
  yield agreement("one result for any order of tasks", quick ? 10 : seeds, [1, 7], (seed, workers) =>
    play(seed, { margin, workers }),
  );
  const config: Config = { bots: [{ path: "builtin:tight", params: { enterWith: 7 } }, "builtin:loose"] };
  if (quick) return;
  yield agreement("one result on real threads", 5, [1, 2, 5], (seed, workers) =>
    compare(config, { bot: "tight", baseline: "builtin:loose", seed, workers }),
  );
}
