// The shapes of a grade. Like a summary, it holds nothing of the machine or the time.

/** What a player can do. A check and a bring-in are calls, and a bet is a raise. */
export type Choice = "fold" | "call" | "raise";

/** One decision of a graded bot: what it saw, what it did, and what each choice was worth. */
export interface GradedDecision {
  /** How many actions the hand had seen. */
  readonly step: number;
  readonly street: number;
  /** Its own, in the order dealt: `As 2d Kh`. */
  readonly cards: string;
  /** The up cards of each other live seat. */
  readonly boards: readonly string[];
  /** `better` if no live board is lower than its own. */
  readonly board: "better" | "worse";
  readonly pot: number;
  readonly toCall: number;
  readonly did: Choice;
  /** The chance that the reference would have made each choice. */
  readonly reference: Readonly<Record<Choice, number>>;
  /** The chips that each choice wins from here on, with the reference playing on. `null` if it was not open. */
  readonly values: Readonly<Record<Choice, number | null>>;
  /** The chips by which the reference's mix of choices beats the bot's choice. Below 0, the bot did better. */
  readonly cost: number;
  /** Of `cost`, which comes from a sample of imagined hands. */
  readonly stderr: number;
}

/** @internal */
export interface GradedHand {
  readonly chips: number;
  readonly decisions: readonly (GradedDecision & { readonly stratum: number })[];
  /** By stratum: how many of the hand's decisions fell in it, less how many were to be expected. */
  readonly surprises: readonly (readonly [stratum: number, surprise: number])[];
}

/** What some decisions cost, in big bets per 100 hands. Below 0, the bot does better there than the reference. */
export interface Cost {
  /** How often the bot made such a choice where the reference would mostly have made another. */
  readonly times: number;
  readonly bb100: number;
  readonly ci95: readonly [number, number] | null;
}

/** One kind of mistake on one street. */
export interface GradeSpot extends Cost {
  readonly street: number;
  readonly mistake: "folds" | "stays in" | "checks" | "bets" | "only calls" | "raises";
  /** `folds on fifth street` */
  readonly description: string;
  /** The same in two parts: `folds on fifth street with the better board`. */
  readonly boards: readonly (Cost & { readonly board: "better" | "worse"; readonly description: string })[];
}

/** The first decisions on third street with one kind of hand against one kind of door card. */
export interface ChartCell {
  readonly holding: string;
  /** The lowest of the other live door cards. */
  readonly door: string;
  readonly hands: number;
  /** Shares from 0 to 1. The reference's are for the same hands. */
  readonly bot: { readonly enters: number; readonly raises: number };
  readonly reference: { readonly enters: number; readonly raises: number };
}

/** A bot's strength against a known opponent, and where it loses. */
export interface Grade {
  readonly format: "razz-grade/1";
  readonly bot: string;
  /** The opponent in every other seat, which is also the reference. */
  readonly against: string;
  readonly seats: number;
  readonly seed: string;
  readonly effort: number;
  readonly hands: number;
  /** How often the bot was asked. */
  readonly decisions: number;
  /** What the bot wins, in big bets per 100 hands. */
  readonly bb100: number;
  readonly stderr: number | null;
  /** It allows for skew, and so is not symmetric. */
  readonly ci95: readonly [number, number] | null;
  /** What the intervals take as independent. */
  readonly intervalOver: "hands" | "matches";
  /** How many times as many hands plain chips would need for the same interval. */
  readonly handsSaved: number | null;
  readonly streets: readonly (Cost & { readonly street: number })[];
  /** The costliest first. */
  readonly spots: readonly GradeSpot[];
  /** The ten costliest decisions. `hand` is for `replay`. */
  readonly costliest: readonly (GradedDecision & { readonly hand: number })[];
  readonly chart: readonly ChartCell[];
  /** What the costs mean. */
  readonly note: string;
  readonly warnings: readonly string[];
}

/** The rows and the columns of the chart, each with the highest rank that it holds. A pair counts as 14. */
export const HOLDINGS: readonly (readonly [string, number])[] = [
  ["6 or better", 6],
  ["7 or 8", 8],
  ["9 or T", 10],
  ["J to K", 13],
  ["a pair", 14],
];
export const DOORS: readonly (readonly [string, number])[] = [
  ["A to 5", 5],
  ["6 to 8", 8],
  ["9 to J", 11],
  ["Q or K", 13],
];

/** What the costs and the values of a grade mean. */
export function gradeNote(bot: string, against: string): string {
  return (
    `Costs and values are against ${against}, with ${against} as the reference that plays the rest of ${bot}'s hand. ` +
    "Against another opponent, or with other play to follow, the best choice may be another."
  );
}

/** A part of what one decision cost, in chips, and whether the bot made the mistake that it is named for. */
export interface Charge extends Pick<GradeSpot, "street" | "mistake">, Pick<GradedDecision, "board"> {
  readonly hand: number;
  readonly cost: number;
  readonly isMade: boolean;
}

/**
 * Splits a decision's cost between two questions: whether to fold, and whether to call or raise. Each is named for the
 * answer that the reference gives less often, and is charged whichever answer the bot gave. So a bot that mixes as the
 * reference does is charged nothing on average, under any name.
 */
export function chargesOf(
  { street, board, toCall, did, reference, values, cost }: GradedDecision,
  hand: number,
): Charge[] {
  const other = did === "call" ? "raise" : "call";
  const ofRaising = did === "fold" ? 0 : reference[other] * ((values[other] ?? 0) - values[did]!);
  const [mayFold, mayRaise] = [values.fold !== null, values.raise !== null];
  const charges: Charge[] = [];
  if (mayFold) {
    const mostlyFolds = reference.fold > 0.5;
    const isMade = mostlyFolds !== (did === "fold");
    charges.push({ hand, street, board, mistake: mostlyFolds ? "stays in" : "folds", cost: cost - ofRaising, isMade });
  }
  if (mayRaise && did !== "fold" && reference.fold < 1) {
    const mostlyRaises = reference.raise > reference.call;
    const mistake = toCall > 0 ? (mostlyRaises ? "only calls" : "raises") : mostlyRaises ? "checks" : "bets";
    charges.push({ hand, street, board, mistake, cost: ofRaising, isMade: mostlyRaises !== (did === "raise") });
  }
  return charges;
}
