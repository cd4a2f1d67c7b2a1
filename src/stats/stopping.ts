// When play may stop: at a precision, or at a verdict. A verdict's interval holds however often it is looked at, since it
// is a normal-mixture confidence sequence over paired rounds.

/** With fewer rounds than this that have a result other than zero, an interval cannot be trusted. */
export const FEWEST_TELLING_ROUNDS = 30;

/** The first round number after this one at which a precision is looked for. */
export function nextPrecisionLook(round: number): number {
  return lookAfter(round, 100);
}

/** Whether an estimate from so many rounds that were not zero is within `target` either way. */
export function isPrecise(
  { mean, ci95 }: { mean: number; ci95: Interval | null },
  nonZero: number,
  target: number,
): boolean {
  return nonZero >= FEWEST_TELLING_ROUNDS && ci95![1] - mean <= target;
}

export type Verdict = "pass" | "fail" | "undecided";

/** What a comparison has to show. */
export interface Claim {
  readonly expect: "not-worse" | "better";
  /** In bb100. */
  readonly margin: number;
}

export type Interval = readonly [number, number];

/** There is no interval before this many rounds. */
const FIRST_VERDICT_LOOK = 30;

/** The first round number after this one at which a verdict is looked for. */
export function nextVerdictLook(round: number): number {
  return lookAfter(round, FIRST_VERDICT_LOOK);
}

/** What an interval of the difference, in bb100, says of a claim. */
export function verdictOf(interval: Interval | null, { expect, margin }: Claim): Verdict {
  if (interval === null) return "undecided";
  const [passAbove, failBelow] = expect === "better" ? [0, margin] : [-margin, 0];
  return interval[0] > passAbove ? "pass" : interval[1] < failBelow ? "fail" : "undecided";
}

/** The differences between two versions, round by round. Rounds must be added in order, as the sums are rounded. */
export class Sequence {
  rounds = 0;
  hands = 0;
  /** The hands of a round that is not short. */
  private roundHands = 0;
  private sum = 0;
  /** Σ(x-x̄)², by Welford's update. */
  private spread = 0;
  /** Variance that is assumed before any is seen: two versions that have not differed yet may still differ greatly. */
  private readonly rho: number;
  private readonly chance: number;

  /** `mostLoss` is the most big bets that one hand can lose. The intervals of `among` such sequences all hold together. */
  constructor(seats: number, mostLoss: number, among = 1) {
    this.chance = 0.05 / among;
    this.rho = (4 * seats * mostLoss) ** 2;
  }

  /** Adds a round of so many hands, whose paired difference is in big bets. */
  add(difference: number, hands: number): void {
    const before = this.rounds === 0 ? 0 : this.sum / this.rounds;
    this.rounds++;
    this.hands += hands;
    this.roundHands ||= hands;
    this.sum += difference;
    this.spread += (difference - before) * (difference - this.sum / this.rounds);
  }

  /** The mean difference in bb100. */
  get difference(): number {
    return this.hands === 0 ? 0 : (100 * this.sum) / this.hands;
  }

  get interval(): Interval | null {
    return this.rounds < FIRST_VERDICT_LOOK ? null : this.intervalAt(this.rounds);
  }

  /** The hands in all that a verdict would take if the mean and the spread stayed as they are, or `null` if none would do. */
  handsNeeded(claim: Claim): number | null {
    if (this.rounds < 2) return null;
    for (let look = nextVerdictLook(this.rounds); look * this.roundHands < 2 ** 53; look = nextVerdictLook(look)) {
      if (verdictOf(this.intervalAt(look), claim) !== "undecided") return look * this.roundHands;
    }
    return null;
  }

  private intervalAt(rounds: number): Interval {
    const variance = (rounds * this.spread) / (this.rounds - 1) + this.rho;
    const reach = Math.sqrt(variance * Math.log(variance / (this.chance * this.chance * this.rho)));
    const half = (100 * reach) / (this.hands * (rounds / this.rounds));
    return [this.difference - half, this.difference + half];
  }
}

/** Stopping rules look at fixed round numbers: `first`, and then every 5% more. This is the first look after `round`. */
function lookAfter(round: number, first: number): number {
  let look = first;
  while (look <= round) look += Math.ceil(look / 20);
  return look;
}
