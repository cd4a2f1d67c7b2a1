import { InputError } from "../../base/errors.js";
import type { Mixture } from "../../bot/answer.js";
import { AFTER_HAND, BEFORE_PLAY, type Call, callOf, type Fault } from "../../bot/fault.js";
import { type HandStory, storyOf } from "../../formats/story.js";
import { listenToPrinting } from "../../hosts/globals.js";
import type { LoadedBot } from "../../match/chair.js";
import type { DealsMatch } from "../../match/deals-match.js";
import { type HandPosition, kindOf } from "../../match/kind.js";
import type { Match, MatchListener } from "../../match/match.js";
import { letterAt } from "../../match/record.js";
import { withStandIns } from "../../match/stand-in.js";
import type { Terms } from "../../match/terms.js";
import { Cut, type FaultReport, type Task } from "../../pool/task.js";
import type { TaskContext } from "./context.js";

export interface HandToReplay extends HandPosition {
  /** The experiment's own. The job's is `fold`, so that a breakdown is stored and the task is played again up to it. */
  readonly onFault: Terms["onFault"];
  readonly stored: readonly Fault[];
  /** The port for a debugger, and the entries whose decisions it stops at. */
  readonly inspect: { readonly port: number; readonly entries: readonly number[] } | null;
}

export interface ReplayedHand {
  /** `null` if play ended before the hand. */
  readonly story: HandStory | null;
  /** The slot in each seat. */
  readonly slots: readonly number[];
  /** How many hands of the rotation were begun. */
  readonly hands: number;
  readonly remarks: readonly Remark[];
  /** The fault that play stopped at, under `onFault: stop`. */
  readonly stoppedBy: FaultReport | null;
  /** The rotation's first actions, no further than the end of the hand, as a record keeps them. */
  readonly moves: string;
  /** How many of all its moves came before the hand. */
  readonly movesBefore: number;
}

/** Far more actions than a probe holds, which is all that they are compared with. A long match has many millions. */
const MOST_RECORDED = 200_000;

/** A match that ends after one of its hands, and says when it has readied that hand. */
function matchUpTo(
  context: TaskContext,
  terms: Terms,
  listener: MatchListener,
  last: number,
  onLast: () => void,
): Match {
  const Whole = kindOf(terms).Match as typeof DealsMatch;
  class Shortened extends Whole {
    protected override nextHand(): boolean {
      if (this.handIndex === last || !super.nextHand()) return false;
      if (this.handIndex === last) onLast();
      return true;
    }
  }
  return new Shortened(terms, context.keys, listener, context.currentCall);
}

/** Plays one rotation of a match from its start, so that its players have learned what they had, and tells of one hand. */
export default async function replayHand(context: TaskContext, task: Task<HandToReplay>): Promise<ReplayedHand | null> {
  const { job } = context;
  const { round, table, rotation, hand, onFault, stored, inspect } = task.input;
  if (task.tables.length === 0) return null;
  const entries = job.tables[table]!;

  const remarks = new Remarks(context);
  let moves = "";
  let movesBefore = 0;
  let story: HandStory | null = null;
  let slots: number[] = [];
  const tell = (): void => {
    slots = [...match.slots.subarray(0, match.hand.seats)];
    story = storyOf(
      match.hand,
      slots.map((slot) => job.entries[entries[slot]!]!.name),
    );
  };
  const listener: MatchListener = {
    onHand() {
      const { history } = match.hand;
      for (let index = 0; index < history.length && moves.length < MOST_RECORDED; index++)
        moves += letterAt(history, index);
      if (match.handIndex < hand) movesBefore += history.length;
      if (match.handIndex === hand) tell();
    },
    onDraw(_, weights) {
      if (match.handIndex === hand) remarks.addWeights(weights);
    },
    onFault(fault) {
      // A player whose factory faulted is absent from every hand of the match.
      if (fault.call.hand === hand || fault.call.hand === BEFORE_PLAY) remarks.addFault(fault);
    },
  };
  // A debugger is let in only now, so that the user's breakpoints do not stop it in the hands before.
  const letIn = (): void => (inspect ? awaitDebugger(inspect.port) : undefined);
  const match = matchUpTo(context, { ...job.terms, onFault }, listener, hand, hand === 0 ? () => {} : letIn);

  const fixture = context.fixture(task, round, table);
  const loadedBots = fixture.loadedBots.map((loadedBot, slot) =>
    inspect?.entries.includes(entries[slot]!) ? stopping(loadedBot, () => match.handIndex === hand) : loadedBot,
  );
  listenToPrinting((printed) => {
    if (Math.max(match.handIndex, 0) === hand) remarks.addPrint(printed);
  });
  let stoppedBy: FaultReport | null = null;
  try {
    if (hand === 0) letIn();
    const begin = (): typeof fixture => ({
      ...fixture,
      loadedBots,
      deals: hand + 1,
      stored: [...stored, ...task.stored],
      only: rotation,
    });
    await context.play(task, 1, () => ({ match, begin, end() {} }));
  } catch (error) {
    if (!(error instanceof Cut) || error.outcome.kind !== "fault") throw error;
    stoppedBy = error.outcome.fault;
    if (stoppedBy.call!.hand === hand && stoppedBy.call!.step !== AFTER_HAND) tell();
  } finally {
    listenToPrinting(null);
  }
  return { story, slots, hands: match.handIndex + 1, remarks: remarks.list, stoppedBy, moves, movesBefore };
}

// What bots do in a hand besides acting: what they print, the weights that they answer with, and their faults.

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

// Letting a debugger into this thread. Node may be built without an inspector, so that is loaded only when it is used.

const SLOT = "__razzStopIn";

/** Listens on this machine alone, and returns once a debugger has attached. Node prints the address. */
function awaitDebugger(port: number): void {
  const inspector = process.getBuiltinModule("node:inspector");
  inspector.open(port, "127.0.0.1");
  if (inspector.url() === undefined)
    throw new InputError(`port ${port} cannot be opened. Give another, such as ${port + 1}`);
  inspector.waitForDebugger();
}

/** Makes an attached debugger stop at the first statement of a function, the next time that it is called. */
function stopIn(target: unknown): void {
  const session = new (process.getBuiltinModule("node:inspector").Session)();
  session.connect();
  // Once this session has gone, the pause belongs to the user's debugger, and ends if there is none.
  session.once("Debugger.paused", () => session.post("Debugger.disable"));
  session.post("Debugger.enable");
  Reflect.set(globalThis, SLOT, target);
  session.post("Runtime.evaluate", { expression: SLOT }, (_, { result }) =>
    session.post("Debugger.setBreakpointOnFunctionCall", { objectId: result.objectId }),
  );
}

/** The same loaded bot, whose players stop in `act` whenever `isDue` holds. */
function stopping(loadedBot: LoadedBot, isDue: () => boolean): LoadedBot {
  return withStandIns(loadedBot, (player) => ({
    act(view) {
      if (isDue()) stopIn(Reflect.get(player, "act"));
      return player.act(view);
    },
    onHandEnd: (result) => player.onHandEnd?.(result),
  }));
}
