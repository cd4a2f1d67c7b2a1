// Plays one hand again on a thread, and notes what its bots do besides acting. A debugger can be let in for it.
import { InputError } from "../../base/errors.js";
import type { Mixture } from "../../bot/answer.js";
import { AFTER_HAND, BEFORE_PLAY, type Call, callOf, type Fault } from "../../bot/fault.js";
import { type HandStory, type ReplayNote, storyOf } from "../../formats/story.js";
import { listenToPrinting } from "../../hosts/globals.js";
import { withoutKeys } from "../../hosts/credentials.js";
import type { DealsMatch } from "../../match/deals-match.js";
import { type HandPosition, kindOf } from "../../match/kind.js";
import type { Match, MatchListener } from "../../match/match.js";
import { letterAt } from "../../match/record.js";
import { withStandIns } from "../../match/stand-in.js";
import type { Terms } from "../../match/terms.js";
import type { Job } from "../../pool/job.js";
import { Cut, type FaultReport, type Task } from "../../pool/task.js";
import type { TaskContext } from "./context.js";

export interface HandToReplay extends HandPosition {
  /** The experiment's own. The job's is `fold`, so that a breakdown is stored and the task is played again up to it. */
  readonly onFault: Terms["onFault"];
  readonly stored: readonly Fault[];
  /** The hand's faults that play will not meet, since a record has what was played in their place. */
  readonly passedOver: readonly FaultReport[];
  /** The port for a debugger, and the entries whose decisions it stops at. */
  readonly inspect: { readonly port: number; readonly entries: readonly number[] } | null;
}

export interface ReplayedHand {
  /** `null` if play ended before the hand. */
  readonly story: HandStory | null;
  /** How many hands of the rotation were begun. */
  readonly hands: number;
  readonly notes: readonly ReplayNote[];
  /** The fault that play stopped at, under `onFault: stop`. */
  readonly stoppedBy: FaultReport | null;
  /** The rotation's first actions, no further than the end of the hand, as a record keeps them. */
  readonly moves: string;
  /** How many of all its moves came before the hand. */
  readonly movesBefore: number;
  /** Set by the replayer if it was taken from the run's record. */
  readonly fromRecord?: boolean;
}

/** Far more actions than a probe holds, which is all that they are compared with. A long match has many millions. */
const MOST_RECORDED = 200_000;
/** Of what is printed in one hand, in characters. */
const MOST_PRINTED = 200_000;

/** Who sits in each seat of a match's present hand. */
export function namesBySeat({ entries, tables }: Job, { hand, slots, table }: Match): string[] {
  const names: string[] = [];
  for (let seat = 0; seat < hand.seats; seat++) names.push(entries[tables[table]![slots[seat]!]!]!.name);
  return names;
}

/** Plays one rotation of a match from its start, so that its players have learned what they had, and tells of one hand. */
export default async function replayHand(context: TaskContext, task: Task<HandToReplay>): Promise<ReplayedHand | null> {
  const { job } = context;
  const { round, table, rotation, hand, onFault, stored, passedOver, inspect } = task.input;
  if (task.tables.length === 0) return null;
  const notes = new Notes(context);
  for (const fault of passedOver) notes.addFault(fault);
  let [moves, movesBefore] = ["", 0];
  let story: HandStory | null = null;
  const listener: MatchListener = {
    onHand({ hand: { history }, handIndex }) {
      for (let index = 0; index < history.length && moves.length < MOST_RECORDED; index++)
        moves += letterAt(history, index);
      if (handIndex < hand) movesBefore += history.length;
      else story = storyOf(match.hand, namesBySeat(job, match));
    },
    onDraw({ handIndex }, weights) {
      if (handIndex === hand) notes.addWeights(weights);
    },
    onFault(fault) {
      // A player whose factory faulted is absent from every hand of the match.
      if (fault.call.hand === hand || fault.call.hand === BEFORE_PLAY) notes.addFault(context.bots.report(fault));
    },
  };
  class MatchUpToHand extends (kindOf(job.terms).Match as typeof DealsMatch) {
    protected override nextHand(): boolean {
      if (this.handIndex === hand || !super.nextHand()) return false;
      // A debugger is let in only now, so that the user's breakpoints do not stop it in the hands before.
      if (inspect && hand > 0 && this.handIndex === hand) awaitDebugger(inspect.port);
      return true;
    }
  }
  const match = new MatchUpToHand({ ...job.terms, onFault }, context.keys, listener, context.currentCall);

  const planned = context.fixture(task, round, table);
  const loadedBots = planned.loadedBots.map((loadedBot, slot) =>
    inspect?.entries.includes(job.tables[table]![slot]!)
      ? withStandIns(loadedBot, (player) => ({
          act(view) {
            if (match.handIndex === hand) stopIn(Reflect.get(player, "act"));
            return player.act(view);
          },
          onHandEnd: (result) => player.onHandEnd?.(result),
        }))
      : loadedBot,
  );
  const fixture = { ...planned, loadedBots, deals: hand + 1, stored: [...stored, ...task.stored], only: rotation };
  listenToPrinting((printed) => {
    if (Math.max(match.handIndex, 0) === hand) notes.addPrint(printed);
  });
  let stoppedBy: FaultReport | null = null;
  try {
    if (inspect && hand === 0) awaitDebugger(inspect.port);
    await context.play(task, 1, () => ({ match, begin: () => fixture }));
  } catch (error) {
    if (!(error instanceof Cut) || error.outcome.kind !== "fault") throw error;
    stoppedBy = error.outcome.fault;
    if (stoppedBy.call!.hand === hand) story ??= storyOf(match.hand, namesBySeat(job, match));
  } finally {
    listenToPrinting(null);
  }
  return { story, hands: match.handIndex + 1, notes: notes.list(), stoppedBy, moves, movesBefore };
}

/** Whether a call is made in a hand. One to a factory counts as in the first. */
export function isAt({ round, table, rotation, hand }: HandPosition, at: HandPosition): boolean {
  return round === at.round && table === at.table && rotation === at.rotation && Math.max(hand, 0) === at.hand;
}

/** Where in its hand a call to a bot stands. */
export function momentOf({ hand, step }: Call): ReplayNote["at"] {
  return hand === BEFORE_PLAY ? "start" : step === AFTER_HAND ? "end" : step;
}

/** Collects the notes of one hand, while one match is played at a time. */
export class Notes {
  private readonly notes = new Map<string, ReplayNote>();
  private room = MOST_PRINTED;

  constructor(private readonly context: TaskContext) {}

  addPrint(printed: string): void {
    const call = callOf(this.context.currentCall);
    if (this.room <= 0 || call === null) return;
    const isCut = printed.length >= this.room;
    this.add(call, "print", isCut ? `${printed.slice(0, this.room)}\n(the rest is not shown)` : printed);
    this.room -= printed.length;
  }

  addWeights({ fold, call, raise }: Mixture): void {
    const shares = Object.entries({ fold, call, raise }).flatMap(([name, weight]) =>
      weight > 0 ? `${name} ${Number(((100 * weight) / (fold + call + raise)).toPrecision(3))}%` : [],
    );
    if (shares.length > 1) this.add(callOf(this.context.currentCall)!, "weights", shares.join(", "));
  }

  addFault({ call, message, where }: FaultReport): void {
    this.add(call!, "fault", `${message}${where === null ? "" : `\nat ${where}`}`);
  }

  /** A report shows these, and is made to be shared, so they hold no key. */
  list(): ReplayNote[] {
    return [...this.notes.values()].map((note) => ({ ...note, text: withoutKeys(note.text.replace(/\r?\n$/, "")) }));
  }

  /** A call has one note of each kind, and its prints add up. */
  private add(call: Call, kind: ReplayNote["kind"], text: string): void {
    const { entries, tables } = this.context.job;
    const key = [kind, call.hand, call.step, call.slot].join();
    const bot = entries[tables[call.table]![call.slot]!]!.name;
    const before = kind === "print" ? (this.notes.get(key)?.text ?? "") : "";
    this.notes.set(key, { bot, kind, at: momentOf(call), text: before + text });
  }
}

// Node may be built without an inspector, so that is loaded only when it is used.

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
  Reflect.set(globalThis, "__razzStopIn", target);
  session.post("Runtime.evaluate", { expression: "__razzStopIn" }, (_, { result }) =>
    session.post("Debugger.setBreakpointOnFunctionCall", { objectId: result.objectId }),
  );
}
