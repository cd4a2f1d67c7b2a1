// What the rounds of a bot and its baseline add up to, and when that is a verdict.
import { mostLoss } from "../../game/rules.js";
import type { Scored } from "../../play/tasks/versions.js";
import type { ScoreRule, Seating, Versions } from "../../play/versions.js";
import { type Claim, nextVerdictLook, Sequence, type Verdict, verdictOf } from "../../stats/stopping.js";
import type { Criteria, Figures } from "./result.js";
import { addCostly, addKind, forkOf, type Partings } from "./task.js";

export class Tally {
  /** The difference, as a mean over the tables, and at each of them. */
  private readonly mean: Sequence;
  private readonly tables: Sequence[];
  private readonly partings: Partings = { kinds: new Map(), costliest: [] };
  /** The bot's big bets, and the baseline's. */
  private won = [0, 0];
  private substitutions = 0;
  /** What each table has to show, with `each`. */
  private readonly notWorse: Claim;

  constructor(
    private readonly seating: Seating,
    private readonly criteria: Criteria,
  ) {
    const { terms, tables } = seating.job;
    const most = mostLoss(terms.rules) / terms.rules.bigBet;
    this.mean = new Sequence(terms.seats, most);
    this.tables = tables.map(() => new Sequence(terms.seats, most, tables.length));
    this.notWorse = { ...criteria, expect: "not-worse" };
  }

  /** Plays until there is a verdict, or if the bot `hasFailed` already, until there is an interval. */
  play(versions: Versions, hasFailed = false): Promise<boolean> {
    const { mean, tables, partings } = this;
    const { job, bigBet, bigBets } = this.seating;
    const rule: ScoreRule<Scored & Partings> = {
      addRound: (hands, scoreOf) => {
        mean.add((scoreOf(0) - scoreOf(1)) / bigBet, hands);
        tables.forEach((each, table) => each.add((scoreOf(0, table) - scoreOf(1, table)) / bigBets[table]!, hands));
        this.won = this.won.map((won, version) => won + scoreOf(version) / bigBet);
      },
      add: ({ kinds, costliest, substitutions }) => {
        for (const [kind, { hands, parts }] of kinds) addKind(partings, kind, hands, parts);
        addCostly(partings, ...costliest);
        this.substitutions += substitutions;
      },
      isMet: () => (hasFailed ? mean.interval !== null : this.verdict !== "undecided"),
      hands: () => ({ played: mean.hands, expected: Math.min(job.length, this.handsNeeded ?? Infinity) }),
    };
    return versions.play("compare", [0, 1], rule, { nextLook: nextVerdictLook });
  }

  /** With `each`, a pass also needs every table within the margin, and a significant loss at any table fails. */
  get verdict(): Verdict {
    const verdict = verdictOf(this.mean.interval, this.criteria);
    const intervals = this.criteria.each && verdict !== "fail" ? this.tables.map(({ interval }) => interval) : [];
    if (intervals.some((interval) => interval !== null && interval[1] < 0)) return "fail";
    return intervals.every((interval) => verdictOf(interval, this.notWorse) === "pass") ? verdict : "undecided";
  }

  get handsNeeded(): number | null {
    const atTables = this.criteria.each ? this.tables.map((table) => table.handsNeeded(this.notWorse)) : [];
    return atTables.reduce((most, each) => most && each && Math.max(most, each), this.mean.handsNeeded(this.criteria));
  }

  get figures(): Figures {
    const { job, entry, bigBet } = this.seating;
    const { difference, interval: ci95, hands, rounds } = this.mean;
    const tables = job.tables.length;
    const [bb100 = 0, baselineBb100 = 0] = this.won.map((won) => hands && (100 * won) / hands);
    const opponents = this.tables.map(({ difference, interval: ci95 }, table) => {
      const names = [...new Set(job.tables[table])].flatMap((each) => (each === entry ? [] : job.entries[each]!.name));
      return { name: names.join(", "), difference, ci95 };
    });
    const partings = [...this.partings.kinds]
      .toSorted(([kindA, a], [kindB, b]) => a.parts - b.parts || kindA - kindB)
      .map(([kind, sums]) => ({
        ...forkOf(kind),
        hands: sums.hands,
        share: sums.hands / (hands * tables),
        bb100: (100 * (sums.parts / bigBet)) / hands,
      }));
    const found = { opponents, baselineFaults: this.substitutions, partings, costliest: this.partings.costliest };
    return { difference, ci95, hands, rounds, tables, bb100, baselineBb100, ...found };
  }
}
