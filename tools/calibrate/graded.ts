// Graded hands, played in this process by the product's own match and grader, and the long runs to hold them against.
import { gradeHand } from "#src/commands/grade/grader.js";
import { gradeOf } from "#src/commands/grade/totals.js";
import { keyOf } from "#src/game/keys.js";
import { Asker } from "#src/play/asker.js";
import type { Job } from "#src/pool/job.js";
import type { Grade, GradedHand } from "#src/standings/grade.js";
import type { Estimate } from "#src/stats/interval.js";
import type { RuleSettings } from "razz-arena";
import type { BotChoice } from "./bots.ts";
import type { Figure } from "./study.ts";
import { openTable, playerOf, Run, type TableSettings } from "./table.ts";

export interface Pairing {
  bot: BotChoice;
  against: string;
  seats?: number;
  rules?: RuleSettings;
}

export interface GradedSample {
  hands: GradedHand[];
  grade: Grade;
  /** Of one core, for the grading alone. */
  msPerHand: number;
}

function settingsOf({ bot, against, seats = 2, rules = {} }: Pairing): TableSettings {
  return { bots: [bot, ...Array<string>(seats - 1).fill(against)], rules };
}

/** Plays and grades whole matches. */
export async function gradePool(pairing: Pairing, seed: string, count: number, effort: number): Promise<GradedSample> {
  const table = await openTable({ ...settingsOf(pairing), duplicate: false, fresh: true });
  const key = keyOf(seed, "grade");
  const opponent = await new Asker({ loadedBot: table.loadedBots[1]!, beat() {} }).open(key);
  const hands: GradedHand[] = [];
  let micros = 0;
  const play = playerOf(table, seed, {
    onHand({ hand, slots }) {
      const before = process.cpuUsage();
      hands.push(gradeHand(opponent, key, effort, { hand, seat: slots.indexOf(0), number: hands.length }));
      const { user, system } = process.cpuUsage(before);
      micros += user + system;
    },
  });
  for (let round = 0; hands.length < count; round++) play(round);
  const job = { terms: table.terms, entries: [{ name: "bot" }, { name: pairing.against }] } as unknown as Job;
  return { hands, grade: gradeOf(job, effort, hands), msPerHand: micros / 1000 / hands.length };
}

/** The bot's winnings in an ordinary run on other cards, and the variance of one hand if those are independent. */
export async function longRun(
  pairing: Pairing,
  hands: number,
  duplicate = true,
): Promise<Estimate & { variance: number }> {
  const run = new Run(
    await openTable({ ...settingsOf(pairing), duplicate, ...(!duplicate && { dealsPerMatch: 1 }) }),
    "long run",
  );
  run.playTo(Math.ceil(hands / run.parts[0]!.plays));
  const result = run.result(duplicate ? "adjusted" : "plain");
  return { ...result, variance: run.hands * result.stderr! ** 2 };
}

/** How far a grade is from a long run, in the standard errors of their difference. */
export function biasOf(name: string, { bb100, stderr }: Pick<Grade, "bb100" | "stderr">, truth: Estimate): Figure {
  const shown = (mean: number, error: number): string => `${mean.toFixed(2)} ±${(1.96 * error).toFixed(2)}`;
  return {
    name: `bias: ${name}`,
    value: (bb100 - truth.mean) / Math.hypot(stderr!, truth.stderr!),
    unit: " errors",
    least: -3,
    most: 3,
    note: `graded ${shown(bb100, stderr!)}, played ${shown(truth.mean, truth.stderr!)}`,
  };
}
