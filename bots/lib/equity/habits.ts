// A model of how a player acts: the further its outlook is ahead of the best other board, the less it folds and the
// more it raises. `Habits` bends the model towards what one player has been seen to do.

// The figures were tuned by play. They are in ranks of outlook behind the best other board, from third street on.
/** How far behind a player folds half of the time, at the usual price. */
const FOLD_AT = [0.6, 0.9, 1.6, 2.3, 3];
const USUAL_PRICE = 0.25;
const FOLD_PER_PRICE = 4;
/** How far behind it bets half of the time, less so much for each bet that it faces. */
const RAISE_AT = [-0.5, -0.1, -0.1, -0.1, -0.1];
const RAISE_PER_BET = 0.9;
/** Over how many ranks one action gives way to the next. Hands lie closer together early on. */
const SPREAD = [0.4, 0.9, 1.3, 1.7, 2.1];
/** A habit that is this many squared standard errors from the model is half believed. */
const DOUBT = 1.5;
/** The part of a habit of folding that is taken to strike good hands too. */
const BLIND_FOLDS = 0.35;

/** What a player faces when it is its turn. All of it is public. */
export interface Spot {
  readonly street: number;
  /** Full bets on this street. */
  readonly bets: number;
  /** What a call costs, as a share of the pot after it. 0 when checking is free. */
  readonly price: number;
  readonly canRaise: boolean;
  /** Whether anyone has bet or raised on this street. A bring-in is neither. */
  readonly contested: boolean;
  /** The outlook of its own board, and of the best other one. */
  readonly board: number;
  readonly rivalBoard: number;
}

/** Rises from 0 to 1 around 0. Its tails are long, so that no action ever rules a hand out. */
function ramp(x: number): number {
  return 0.5 + (0.5 * x) / Math.sqrt(1 + x * x);
}

/** How often something happened, beside how often the model expected it. */
class Tally {
  /** From -1, for a player who never does it, through 0, as the model has it, to 1, for one who always does. */
  lean = 0;
  private chances = 0;
  private expected = 0;
  private seen = 0;
  private variance = 0.25;

  add(happened: boolean, expected: number): void {
    this.chances++;
    this.expected += expected;
    this.seen += +happened;
    const surplus = this.seen - this.expected;
    this.variance += expected * (1 - expected);
    const trust = (surplus * surplus) / (surplus * surplus + DOUBT * this.variance);
    this.lean = (trust * surplus) / (1 + (surplus > 0 ? this.chances - this.expected : this.expected));
  }
}

/**
 * A player who folds more, or raises less, is taken to want a better hand for it: by this many spreads. Its calls and
 * raises then mean more, and that keeps a bluffer from betting on into the few hands that it plays.
 */
function fussiness(timidity: number): number {
  return timidity > 0 ? (2 * timidity) / (1.5 - timidity) : 0;
}

/** Moves a chance towards 0 or 1 whatever the hand, as for a player who calls down or bets with anything. */
function bend(chance: number, lean: number): number {
  return chance + lean * (lean > 0 ? 1 - chance : chance);
}

/** How likely each action is in one spot, by the outlook of the hand. */
export class Policy {
  private readonly foldsAbove: number;
  private readonly raisesBelow: number;
  private readonly sharpness: number;
  private readonly mayFold: boolean;
  private readonly mayRaise: boolean;
  private readonly foldLean: number;
  private readonly raiseLean: number;

  constructor({ street, bets, price, canRaise, rivalBoard }: Spot, foldLean = 0, raiseLean = 0) {
    // On third street the first bet is no news: it is the bring-in, or its completion.
    const faced = street === 3 ? Math.max(0, bets - 1) : bets;
    const spread = SPREAD[street - 3]!;
    this.foldsAbove =
      rivalBoard + FOLD_AT[street - 3]! - FOLD_PER_PRICE * (price - USUAL_PRICE) - spread * fussiness(foldLean);
    this.raisesBelow = rivalBoard + RAISE_AT[street - 3]! - RAISE_PER_BET * faced - spread * fussiness(-raiseLean);
    this.sharpness = 1 / spread;
    this.mayFold = price > 0;
    this.mayRaise = canRaise;
    this.foldLean = foldLean < 0 ? foldLean : BLIND_FOLDS * foldLean;
    this.raiseLean = Math.max(0, raiseLean);
  }

  folds(outlook: number): number {
    return this.mayFold ? bend(ramp((outlook - this.foldsAbove) * this.sharpness), this.foldLean) : 0;
  }

  /** The chance of a bet or a raise, given that it does not fold. */
  raises(outlook: number): number {
    return this.mayRaise ? bend(ramp((this.raisesBelow - outlook) * this.sharpness), this.raiseLean) : 0;
  }
}

/** One player's leanings in six kinds of spot. New habits have none. */
export class Habits {
  private readonly kinds = Array.from({ length: 6 }, () => ({ folds: new Tally(), raises: new Tally() }));

  policy(spot: Spot): Policy {
    const { folds, raises } = this.tallies(spot);
    return new Policy(spot, folds.lean, raises.lean);
  }

  /**
   * Third street is one kind until somebody raises, and another against a raise, which is often a steal. Later streets
   * are split in the same way, and again by whether the player shows the best board or a bad one.
   */
  tallies({ street, contested, board, rivalBoard }: Spot): { folds: Tally; raises: Tally } {
    return this.kinds[(street === 3 ? 0 : board <= rivalBoard ? 2 : 4) + +contested]!;
  }
}
