// One table, played in this process by the product's own match, scorer and totals.
import { keysOf } from "#src/game/keys.js";
import { resolveRules } from "#src/game/rules.js";
import type { LoadedBot } from "#src/match/chair.js";
import { DealsMatch } from "#src/match/deals-match.js";
import { FreezeoutMatch } from "#src/match/freezeout-match.js";
import { measuresOf, PARTS_OF_A_CHIP, playsPerMatch } from "#src/match/kind.js";
import type { Match, MatchListener } from "#src/match/match.js";
import { Scorer } from "#src/match/scorer.js";
import type { Format, FreezeoutTerms, Terms } from "#src/match/terms.js";
import type { Job } from "#src/pool/job.js";
import { shapeOf } from "#src/standings/run-state.js";
import { type Measured, measureOf, nonZeroRounds, type Part, subjectsAt } from "#src/stats/scores.js";
import { addRounds, makeTotals, scoresPerRound, type Totals } from "#src/stats/totals.js";
import type { RuleSettings } from "razz-arena";
import { type BotChoice, loadedBotsOf } from "./bots.ts";

export const ESTIMATORS = ["plain", "adjusted"] as const;
export type Estimator = (typeof ESTIMATORS)[number];

export interface TableSettings extends Partial<Omit<FreezeoutTerms, "rules" | "format">> {
  format?: Format;
  bots: readonly BotChoice[];
  rules?: RuleSettings;
  fresh?: boolean;
}

export interface Table {
  terms: Terms;
  loadedBots: LoadedBot[];
  fresh?: boolean;
}

export type Result = Measured & { nonZero: number };

const DEFAULTS: Required<Omit<TableSettings, "bots" | "fresh" | "seats" | "rules">> = {
  seed: "",
  streams: 2,
  format: "table",
  duplicate: true,
  dealsPerMatch: 100,
  estimator: "adjusted",
  onFault: "stop",
  levels: [],
  payouts: [],
  start: [],
};

/** Loads `bots` into the seats, in turn. Any other key is one of the terms. */
export async function openTable({
  bots,
  seats = bots.length,
  rules,
  fresh = false,
  ...terms
}: TableSettings): Promise<Table> {
  return {
    terms: { ...DEFAULTS, ...terms, seats, rules: resolveRules(rules) },
    fresh,
    loadedBots: await loadedBotsOf(bots, seats),
  };
}

/** A function that plays any round of a seed to a listener, and returns the match. */
export function playerOf(
  { terms, loadedBots, fresh = false }: Table,
  seed: string,
  listener: MatchListener,
): (round: number) => Match {
  const match = new (terms.format === "freezeout" ? FreezeoutMatch : DealsMatch)(terms, keysOf(seed), listener);
  return (round) => {
    match.begin({ round, table: 0, loadedBots, deals: terms.dealsPerMatch, stored: [], fresh });
    if (match.advance() !== null) throw new Error("a bot answered with a promise");
    if (match.fault !== null) throw new Error(match.fault.message, { cause: match.fault.error });
    return match;
  };
}

/** The run of one seed at a table, in which every seat is an entry of its own. */
export class Run {
  readonly terms: Terms;
  readonly entries: number[];
  readonly totals: Totals;
  readonly parts: Part[];
  private readonly scorer: Scorer;
  private readonly play: (round: number) => Match;

  constructor(table: Table, seed: string) {
    const { terms, loadedBots } = table;
    this.terms = terms;
    this.entries = loadedBots.map((_, entry) => entry);
    this.totals = makeTotals(shapeOf({ terms, tables: [this.entries], entries: this.entries } as unknown as Job));
    this.parts = [{ totals: this.totals, plays: playsPerMatch(terms, terms.dealsPerMatch) }];
    this.scorer = new Scorer(terms);
    this.play = playerOf(table, seed, this.scorer);
  }

  get hands(): number {
    return this.totals.hands[0]!;
  }

  /** Plays on until it has so many rounds. It returns the new ones' scores: by round, measure and entry. */
  playTo(rounds: number): Float64Array {
    const { totals, scorer, entries } = this;
    const first = totals.rounds;
    const size = scoresPerRound(totals.shape);
    const scores = new Float64Array((rounds - first) * size);
    for (let round = first; round < rounds; round++) {
      scorer.begin(totals, 0, entries, 0);
      scorer.finish(this.play(round), scores, (round - first) * size);
    }
    scorer.addCounts();
    addRounds(totals, [entries], first, scores);
    return scores;
  }

  /** An entry's bb100 with its interval, and in how many rounds its score was not zero. */
  result(estimator: Estimator, entry = 0): Result {
    const measure = measuresOf(this.terms).indexOf(estimator === "plain" ? "chips" : estimator);
    const scale = 100 / this.terms.rules.bigBet / (estimator === "plain" ? 1 : PARTS_OF_A_CHIP);
    const subject = subjectsAt([this.entries], [0])[entry]!;
    return {
      ...measureOf(this.parts, "entries", measure, scale, subject),
      nonZero: nonZeroRounds(this.parts, measure, entry),
    };
  }
}
