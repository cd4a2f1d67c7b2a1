import type { Hand, Intent } from "../game/hand.js";
import { fractionOf, mix } from "../game/stream.js";
import type { Weights } from "./bot.js";
import { Misplay } from "./fault.js";

/** An answer as a weight for each intent. */
export class Mixture {
  fold = 0.5;
  call = 0.5;
  raise = 0.5;

  /** Takes any answer that a bot may give, or throws a {@link Misplay}. A plain answer has all the weight. */
  read(answer: unknown): this {
    if (typeof answer !== "object" || answer === null) return this.readAny(answer);
    // The usual weights, read by their names, which is several times quicker than by a key.
    let keys = 0;
    for (const key in answer) keys += key === "fold" || key === "call" || key === "raise" ? 1 : 4;
    const { fold = 0, call = 0, raise = 0 } = answer as Weights;
    if (keys > 3 || typeof fold !== "number" || typeof call !== "number" || typeof raise !== "number")
      return this.readAny(answer);
    const total = fold + call + raise;
    if (!(fold >= 0 && call >= 0 && raise >= 0 && total > 0 && total < Infinity)) return this.readAny(answer);
    this.fold = fold;
    this.call = call;
    this.raise = raise;
    return this;
  }

  private readAny(answer: unknown): this {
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
    this.fold = fold;
    this.call = call;
    this.raise = raise;
    return this;
  }

  /** The intent that a fraction from 0 up to 1 falls on, in the order fold, call, raise. */
  pick(fraction: number): Intent {
    const { fold, call, raise } = this;
    const point = fraction * (fold + call + raise);
    return +(point >= fold) + +(point >= fold + call);
  }
}

/** The draw among the actor's weights: from the hand's word, the seat, the street and the decision's place in it. */
export function fractionForDecision(word: number, hand: Hand): number {
  const decision = ((hand.history.length - hand.streetStart) << 6) | (hand.street << 3) | hand.actor;
  return fractionOf(mix(word ^ Math.imul(decision, 0x9e3779b1)));
}

function badAnswer(answer: unknown, advice: string): Misplay {
  return new Misplay("answer", `answered ${sketch(answer)}. ${advice}`);
}

/** A short picture of any value. */
export function sketch(value: unknown): string {
  const flat = (item: unknown): string =>
    typeof item === "string"
      ? JSON.stringify(item.slice(0, 60))
      : typeof item === "function"
        ? "a function"
        : typeof item === "object" && item !== null
          ? "{…}"
          : String(item);
  if (typeof value !== "object" || value === null) return flat(value);
  if (Array.isArray(value)) return `[${value.slice(0, 6).map(flat).join(", ")}]`;
  const entries = Object.entries(value).slice(0, 6);
  return `{ ${entries.map(([key, item]) => `${key.slice(0, 60)}: ${flat(item)}`).join(", ")} }`;
}

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof value === "object" && value !== null && typeof (value as PromiseLike<unknown>).then === "function";
}
