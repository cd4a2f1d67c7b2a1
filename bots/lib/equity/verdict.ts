/** How many standard errors, squared, one action must lead by for more imagining to be a waste. */
const CLEAR = 5;

/** What calling and raising have won over the hands imagined so far. Folding wins nothing. */
export class Verdict {
  private call = 0;
  private raise = 0;
  // Sums of squares, of each and of their difference.
  private callNoise = 0;
  private raiseNoise = 0;
  private gapNoise = 0;
  private readonly mayFold: boolean;
  private readonly mayRaise: boolean;

  constructor(mayFold: boolean, mayRaise: boolean) {
    this.mayFold = mayFold;
    this.mayRaise = mayRaise;
  }

  add(call: number, raise: number): void {
    this.call += call;
    this.raise += raise;
    this.callNoise += call * call;
    this.raiseNoise += raise * raise;
    this.gapNoise += (raise - call) * (raise - call);
  }

  best(): "fold" | "call" | "raise" {
    const folds = this.mayFold && this.call < 0;
    if (this.mayRaise && this.raise > (folds ? 0 : this.call)) return "raise";
    return folds ? "fold" : "call";
  }

  /** Whether the best action is clearly ahead of both others. */
  isClear(): boolean {
    const { call, raise } = this;
    const best = this.best();
    const callOrFold = !this.mayFold || call * call > CLEAR * this.callNoise;
    const raiseOrFold = !this.mayFold || !this.mayRaise || raise * raise > CLEAR * this.raiseNoise;
    const raiseOrCall = !this.mayRaise || (raise - call) * (raise - call) > CLEAR * this.gapNoise;
    return (best === "raise" || callOrFold) && (best === "call" || raiseOrFold) && (best === "fold" || raiseOrCall);
  }
}
