// What the rounds of a bot and its baseline add up to, and when that is a verdict.
import { mostLoss } from "../../game/rules.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { type Driving, playUntil, type Rule } from "../../play/driver.js";
import { bigBetsIn, handsInRound, type Seating } from "../../play/versions.js";
import type { TaskName } from "../../pool/task.js";
import { type Claim, nextVerdictLook, Sequence, type Verdict, verdictOf } from "../../stats/stopping.js";
import type { Comparison } from "./result.js";
import { addPartings, forkOf, makePartings, type Paired } from "./task.js";
import type compareTask from "./task.js";

const COMPARE: TaskName<typeof compareTask> = "compare";

/** A comparison's options, checked. */
export interface Criteria extends Claim {
  readonly each: boolean;
  readonly maxSlowdown: number | null;
  readonly maxHands: number;
  readonly maxMs: number | null;
  readonly onUndecided: "pass" | "fail" | null;
}

export class Tally {
  /** The difference, as a mean over the tables, and at each of them. */
  readonly mean: Sequence;
  private readonly tables: Sequence[];
  private readonly partings = makePartings();
  /** The bot's big bets, and the baseline's. */
  private readonly won = [0, 0];
  private substitutions = 0;

  constructor(private readonly seating: Seating) {
    const { seats, rules } = seating.job.terms;
    const most = mostLoss(rules) / rules.bigBet;
    this.mean = new Sequence(seats, most);
    this.tables = seating.slots.map(() => new Sequence(seats, most, seating.slots.length));
  }

  /**
   * Plays a dispatcher of the two versions until the criteria give a verdict, or if the bot `hasFailed` already, until
   * there is an interval. It throws as `playUntil` does.
   */
  playToVerdict(dispatcher: Dispatcher, criteria: Criteria, driving: Driving, hasFailed = false): Promise<boolean> {
    const began = performance.now();
    const expected = (): number => {
      const inTime =
        criteria.maxMs === null ? Infinity : (this.mean.hands * criteria.maxMs) / (performance.now() - began);
      return Math.min(criteria.maxHands, this.handsNeeded(criteria) ?? Infinity, inTime);
    };
    const { rounds } = dispatcher.schedule;
    const plan = { name: COMPARE, input: this.seating.slots, from: 0, to: rounds, nextLook: nextVerdictLook };
    const rule: Rule<Paired> = {
      add: ({ from, to, value }) => this.add(dispatcher, from, to, value),
      isMet: () => (hasFailed ? this.mean.interval !== null : this.verdict(criteria) !== "undecided"),
      hands: () => ({ played: this.mean.hands, expected: expected() }),
    };
    return playUntil(dispatcher, plan, rule, driving);
  }

  /** With `each`, a pass also needs every table within the margin, and a significant loss at any table fails. */
  verdict(criteria: Criteria): Verdict {
    const verdict = verdictOf(this.mean.interval, criteria);
    if (!criteria.each || verdict === "fail") return verdict;
    if (this.tables.some(({ interval }) => interval !== null && interval[1] < 0)) return "fail";
    return this.tables.every(({ interval }) => verdictOf(interval, notWorse(criteria)) === "pass")
      ? verdict
      : "undecided";
  }

  handsNeeded(criteria: Criteria): number | null {
    const atTables = criteria.each ? this.tables.map((table) => table.handsNeeded(notWorse(criteria))) : [];
    return [this.mean.handsNeeded(criteria), ...atTables].reduce((most, each) => most && each && Math.max(most, each));
  }

  /** The figures of a comparison's result. */
  figures(): Pick<
    Comparison,
    | "difference"
    | "ci95"
    | "hands"
    | "rounds"
    | "tables"
    | "bb100"
    | "baselineBb100"
    | "opponents"
    | "baselineFaults"
    | "partings"
    | "costliest"
  > {
    const { seating, partings } = this;
    const { job, entry, tables } = seating;
    const { difference, interval, hands, rounds } = this.mean;
    const [bb100 = 0, baselineBb100 = 0] = this.won.map((bigBets) => (hands === 0 ? 0 : (100 * bigBets) / hands));
    const nameOf = (table: number): string =>
      [...new Set(job.tables[table])].flatMap((each) => (each === entry ? [] : job.entries[each]!.name)).join(", ");
    return {
      difference,
      ci95: interval,
      hands,
      rounds,
      tables: tables.length,
      bb100,
      baselineBb100,
      opponents: this.tables.map((each, table) => ({
        name: nameOf(table),
        difference: each.difference,
        ci95: each.interval,
      })),
      baselineFaults: this.substitutions,
      partings: [...partings.kinds]
        .toSorted(([kindA, a], [kindB, b]) => a.parts - b.parts || kindA - kindB)
        .map(([kind, sums]) => ({
          ...forkOf(kind),
          hands: sums.hands,
          share: sums.hands / (hands * tables.length),
          bb100: (100 * bigBetsIn(seating, sums.parts)) / hands,
        })),
      costliest: partings.losses.map(({ table, hand, kind, chips, baselineChips }) => ({
        table: tables[table]! + 1,
        hand,
        ...forkOf(kind),
        chips,
        baselineChips,
      })),
    };
  }

  private add(dispatcher: Dispatcher, from: number, to: number, { scores, partings, substitutions }: Paired): void {
    const { seating, won } = this;
    const count = this.tables.length;
    for (let round = from, at = 0; round < to; round++, at += count) {
      const hands = handsInRound(dispatcher, round);
      let [own, other] = [0, 0];
      for (const [table, sequence] of this.tables.entries()) {
        sequence.add(bigBetsIn(seating, scores[at]! - scores[at + count]!, table), hands);
        other += scores[at + count]!;
        own += scores[at++]!;
      }
      this.mean.add(bigBetsIn(seating, own - other), hands);
      won[0]! += bigBetsIn(seating, own);
      won[1]! += bigBetsIn(seating, other);
    }
    addPartings(this.partings, partings);
    this.substitutions += substitutions;
  }
}

function notWorse({ margin }: Claim): Claim {
  return { expect: "not-worse", margin };
}
