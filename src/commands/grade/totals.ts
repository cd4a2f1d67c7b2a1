// From graded hands to a grade: the score, the cost of each kind of mistake, the costliest decisions and the chart.
import { group } from "d3-array";
import { parseCards, rankOf } from "../../game/cards.js";
import { streetName } from "../../game/rules.js";
import type { Job } from "../../pool/job.js";
import {
  type Charge,
  chargesOf,
  type ChartCell,
  type Cost,
  DOORS,
  type Grade,
  type GradedDecision,
  type GradedHand,
  gradeNote,
  type GradeSpot,
  HOLDINGS,
} from "../../standings/grade.js";
import { type Estimate, groupsDiffer, skewedEstimate } from "../../stats/interval.js";
import { FEWEST_TELLING_ROUNDS } from "../../stats/stopping.js";
import { holdingOf, scoresOf } from "./strata.js";

const COSTLIEST = 10;

function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string | number): T[][] {
  return [...group(items, keyOf).values()];
}

function chartOf(hands: readonly GradedHand[]): ChartCell[] {
  const firsts = hands.flatMap(({ decisions: [first] }) => {
    if (first?.street !== 3) return [];
    const ranks = parseCards(first.cards).reduce((mask, card) => mask | (1 << (rankOf(card) - 1)), 0);
    const lowest = Math.min(...parseCards(first.boards.join(" ")).map(rankOf));
    return { ...first, row: holdingOf(ranks, 3), column: DOORS.findIndex(([, highest]) => lowest <= highest) };
  });
  const ordered = firsts.toSorted((a, b) => a.row - b.row || a.column - b.column);
  return groupsOf(ordered, ({ row, column }) => `${row} ${column}`).map((cell) => {
    const share = (of: (each: GradedDecision) => number): number =>
      cell.reduce((sum, each) => sum + of(each), 0) / cell.length;
    // To post the bring-in is not to enter.
    return {
      holding: HOLDINGS[cell[0]!.row]![0],
      door: DOORS[cell[0]!.column]![0],
      hands: cell.length,
      bot: {
        enters: share(({ did, values }) => +(did === "raise" || (did === "call" && values.fold !== null))),
        raises: share(({ did }) => +(did === "raise")),
      },
      reference: {
        enters: share(({ reference, values }) => reference.raise + (values.fold === null ? 0 : reference.call)),
        raises: share(({ reference }) => reference.raise),
      },
    };
  });
}

/** The bot's winnings in bb100, and how many hands in a row its interval takes as one sample. */
export function winningsOf(
  hands: readonly GradedHand[],
  matchLength: number,
  bigBet: number,
): Estimate & { readonly size: number } {
  const scores = scoresOf(hands, matchLength).map((chips) => (100 * chips) / bigBet);
  // A player may carry something from hand to hand, so matches are the safe unit. A few of them say too little.
  const size = hands.length >= FEWEST_TELLING_ROUNDS * matchLength ? matchLength : 1;
  const byMatch = size === 1 && groupsDiffer(scores, matchLength);
  return { ...skewedEstimate(scores, byMatch ? matchLength : size), size: byMatch ? matchLength : size };
}

export function gradeOf({ terms, entries }: Job, effort: number, hands: readonly GradedHand[]): Grade {
  const [bot, against] = entries.map(({ name }) => name) as [string, string];
  const scale = 100 / terms.rules.bigBet;
  const { mean, stderr, ci95, size } = winningsOf(hands, terms.dealsPerMatch, terms.rules.bigBet);
  const plain = skewedEstimate(hands.map(({ chips }) => scale * chips)).stderr;

  const costOf = (charges: readonly Charge[]): Cost => {
    const costs = hands.map(() => 0);
    for (const { hand, cost } of charges) costs[hand]! += scale * cost;
    const estimate = skewedEstimate(costs, size);
    return { times: charges.filter(({ isMade }) => isMade).length, bb100: estimate.mean, ci95: estimate.ci95 };
  };
  const charges = hands
    .flatMap(({ decisions }, hand) => decisions.flatMap((decision) => chargesOf(decision, hand)))
    .toSorted((a, b) => a.street - b.street || a.board.localeCompare(b.board));
  const spots = groupsOf(charges, ({ street, mistake }) => `${street} ${mistake}`).map((own): GradeSpot => {
    const { street, mistake } = own[0]!;
    const description = `${mistake} on ${streetName(street)}`;
    const boards = groupsOf(own, ({ board }) => board).map((part) => ({
      board: part[0]!.board,
      description: `${description} with the ${part[0]!.board} board`,
      ...costOf(part),
    }));
    return { street, mistake, description, ...costOf(own), boards };
  });

  const decisions = hands.flatMap((hand, index) =>
    hand.decisions.map(({ stratum: _stratum, ...decision }) => ({ ...decision, hand: index + 1 })),
  );
  const telling = hands.filter((hand) => hand.decisions.some(({ cost }) => cost !== 0)).length;
  const tooFew = `Only ${telling} hands had a decision that ${against} might have made otherwise, so the intervals may be too narrow. Play more hands.`;
  return {
    format: "razz-grade/1",
    bot,
    against,
    seats: terms.seats,
    seed: terms.seed,
    effort,
    hands: hands.length,
    decisions: decisions.length,
    bb100: mean,
    stderr,
    ci95,
    intervalOver: size === 1 ? "hands" : "matches",
    handsSaved: plain && stderr ? (plain / stderr) ** 2 : null,
    streets: groupsOf(charges, ({ street }) => street).map((own) => ({ street: own[0]!.street, ...costOf(own) })),
    spots: spots.filter(({ times, bb100 }) => times > 0 || bb100 !== 0).toSorted((a, b) => b.bb100 - a.bb100),
    costliest: decisions
      .filter(({ cost }) => cost > 0)
      .toSorted((a, b) => b.cost - a.cost)
      .slice(0, COSTLIEST),
    chart: chartOf(hands),
    note: gradeNote(bot, against),
    warnings: telling < FEWEST_TELLING_ROUNDS ? [tooFew] : [],
  };
}
