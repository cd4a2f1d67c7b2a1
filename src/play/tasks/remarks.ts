// What bots do in a hand besides acting: what they print, the weights that they answer with, and their faults.
import type { Mixture } from "../../bot/answer.js";
import { type Call, callOf, type Fault } from "../../bot/fault.js";
import type { TaskContext } from "./context.js";

/** Something that came of one call to a bot. */
export interface Remark {
  readonly call: Call;
  readonly kind: "print" | "weights" | "fault";
  text: string;
}

/** Of what is printed in one hand, in characters. */
const MOST_PRINTED = 200_000;

/** Collects the remarks of one hand, while one match is played at a time. */
export class Remarks {
  readonly list: Remark[] = [];
  private room = MOST_PRINTED;

  constructor(private readonly context: TaskContext) {}

  addPrint(printed: string): void {
    const call = callOf(this.context.currentCall);
    if (this.room <= 0 || call === null) return;
    const text = printed.length < this.room ? printed : `${printed.slice(0, this.room)}\n(the rest is not shown)`;
    this.room -= printed.length;
    const last = this.list.at(-1);
    if (last?.kind === "print" && JSON.stringify(last.call) === JSON.stringify(call)) last.text += text;
    else this.list.push({ call, kind: "print", text });
  }

  addWeights({ fold, call, raise }: Mixture): void {
    const shares = Object.entries({ fold, call, raise }).filter(([, weight]) => weight > 0);
    if (shares.length < 2) return;
    const text = shares.map(
      ([name, weight]) => `${name} ${Number(((100 * weight) / (fold + call + raise)).toPrecision(3))}%`,
    );
    this.list.push({ call: callOf(this.context.currentCall)!, kind: "weights", text: text.join(", ") });
  }

  addFault(fault: Fault): void {
    const { message, where } = this.context.bots.report(fault);
    this.list.push({ call: fault.call, kind: "fault", text: `${message}${where === null ? "" : `\nat ${where}`}` });
  }
}
