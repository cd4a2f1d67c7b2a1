import { sketch } from "../base/errors.js";
import type { Intent } from "../game/hand.js";
import type { Weights } from "./contract.js";
import { Misplay } from "./fault.js";

/** With this bit flipped, words compare as signed integers in their unsigned order. */
const SIGN = 0x80000000;

/** An answer as a weight for each intent. */
export class Mixture {
  fold = 0;
  call = 0;
  raise = 0;
  /** The first intent that has any chance. Words up to `lastFold` fold, and those after it, up to `lastCall`, call. */
  private first = 0;
  private lastFold = 0;
  private lastCall = 0;

  /** Takes any answer that a bot may give, or throws a {@link Misplay}. A plain answer has all the weight. */
  read(answer: unknown): this {
    if (!this.readUsual(answer)) this.readAny(answer);
    return this;
  }

  /** Takes good weights under their usual names, which is several times quicker, and declines anything else. */
  readUsual(answer: unknown): answer is Weights {
    if (typeof answer !== "object" || answer === null) return false;
    for (const key in answer) if (key !== "fold" && key !== "call" && key !== "raise") return false;
    const { fold = 0, call = 0, raise = 0 } = answer as Weights;
    if (typeof fold !== "number" || typeof call !== "number" || typeof raise !== "number") return false;
    const total = fold + call + raise;
    if (!(fold >= 0 && call >= 0 && raise >= 0 && total > 0 && total < Infinity)) return false;
    this.set(fold, call, raise);
    return true;
  }

  /** Whether these are the weights that it holds, under their usual names. */
  equals({ fold = 0, call = 0, raise = 0 }: Weights): boolean {
    return this.holds(fold, call, raise);
  }

  /** The intent that 32 random bits fall on, in the order fold, call, raise. */
  pick(word: number): Intent {
    const place = word ^ SIGN;
    return (this.first + +(place > this.lastFold) + +(place > this.lastCall)) | 0;
  }

  /** The slow half of {@link read}, for what {@link readUsual} has declined. */
  readAny(answer: unknown): void {
    let fold = 0;
    let call = 0;
    let raise = 0;
    if (typeof answer === "object" && answer !== null) {
      for (const key in answer) {
        const weight = (answer as Record<string, unknown>)[key];
        if (weight === undefined) continue;
        if (typeof weight !== "number" || !(weight >= 0)) throw badAnswer(answer, "A weight is a number, 0 or more");
        if (key === "fold") fold += weight;
        else if (key === "call") call += weight;
        else if (key === "raise" || key === "bet") raise += weight;
        else if (key === "check") fold += weight;
        else throw badAnswer(answer, "Weights are for fold, call and raise");
      }
      const total = fold + call + raise;
      if (!(total > 0 && total < Infinity)) throw badAnswer(answer, "Weights must be finite, and one must be above 0");
    } else if (answer === "call") call = 1;
    else if (answer === "fold" || answer === "check") fold = 1;
    else if (answer === "raise" || answer === "bet") raise = 1;
    else throw badAnswer(answer, 'Answer "fold", "call", "raise" or weights such as { fold: 0.9, raise: 0.1 }');
    this.set(fold, call, raise);
  }

  private holds(fold: number, call: number, raise: number): boolean {
    return fold === this.fold && call === this.call && raise === this.raise;
  }

  private set(fold: number, call: number, raise: number): void {
    if (this.holds(fold, call, raise)) return;
    const total = fold + call + raise;
    const folds = Math.ceil((fold / total) * 2 ** 32);
    const foldsAndCalls = Math.ceil(((fold + call) / total) * 2 ** 32);
    this.fold = fold;
    this.call = call;
    this.raise = raise;
    // With no words to an intent, its last one wraps round to the highest, which no word is above: `first` counts it.
    this.first = +(folds === 0) + +(foldsAndCalls === 0);
    this.lastFold = (folds - 1) ^ SIGN;
    this.lastCall = (foldsAndCalls - 1) ^ SIGN;
  }
}

function badAnswer(answer: unknown, advice: string): Misplay {
  return new Misplay("answer", `answered ${sketch(answer)}. ${advice}`);
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof (value as PromiseLike<unknown>).then === "function";
}
