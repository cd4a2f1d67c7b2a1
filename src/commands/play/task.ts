// A match with a person in slot 0. A task plays up to their next turn and ends, so no clock runs while they think. The
// match waits on the thread for the next task, so that the bots keep what they have learned.
import type { Answer, Player, ViewData } from "../../bot/contract.js";
import { type HandStory, type ReplayNote, storyOf } from "../../formats/story.js";
import { listenToPrinting } from "../../hosts/globals.js";
import { measuresOf } from "../../match/kind.js";
import { Luck } from "../../match/luck/luck.js";
import type { Match } from "../../match/match.js";
import { letterAt, type RecordedMatch } from "../../match/record.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Notes } from "../../play/tasks/replay.js";
import type { Task } from "../../pool/task.js";

/** A hand as far as it has gone, with every card, and its match up to there. */
export interface Scene {
  readonly story: HandStory;
  /** The person's seat. */
  readonly seat: number;
  readonly notes: readonly ReplayNote[];
  /** Its `deals` are the hands that are over. */
  readonly match: RecordedMatch;
  /** The person's, if it is their turn. Otherwise the hand is over. */
  readonly view: ViewData | null;
}

export type Choice = Extract<Answer, "fold" | "call" | "raise">;

/** The person's answer, and the match at that turn. Both are needed if a breakdown has cost the thread. */
export type Reply = { readonly choice: Choice; readonly match: RecordedMatch } | null;

/** The match that waits for the person, as the function that gives it their choice. */
let resume: ((choice: Choice) => Promise<Scene[]>) | null = null;

/** Gives each hand that has ended, and last the person's next turn, unless the match is over. */
export default function playToTurn(context: TaskContext, task: Task<Reply>): Promise<Scene[]> {
  const waiting = resume;
  resume = null;
  return waiting ? waiting(task.input!.choice) : begin(context, task);
}

function begin(context: TaskContext, task: Task<Reply>): Promise<Scene[]> {
  const { terms, entries } = context.job;
  const { input } = task;
  const script = input && { ...input.match, moves: [input.match.moves[0] + input.choice[0]!] };
  const luck = measuresOf(terms).includes("adjusted") ? new Luck(terms) : null;
  const faults = entries.map((_, slot) => script?.faults[slot] ?? 0);
  const scenes: Scene[] = [];
  let notes = new Notes(context);
  let earlierMoves = "";
  let onTurn: () => void;

  const addScene = ({ hand, slots, round, fresh, handIndex }: Match, view: ViewData | null): string => {
    const seated = [...slots.subarray(0, hand.seats)];
    const moves = earlierMoves + Array.from(hand.history.list(), (_, index) => letterAt(hand.history, index)).join("");
    const deals = view ? handIndex : handIndex + 1;
    const drawLuck = entries.map((_, slot) => luck?.drawParts[slot] ?? 0);
    const match = { round, table: 0, fresh, deals, moves: [moves], drawLuck, faults: [...faults] };
    const names = seated.map((slot) => entries[slot]!.name);
    if (handIndex >= (script?.deals ?? 0))
      scenes.push({ story: storyOf(hand, names), seat: seated.indexOf(0), notes: notes.list(), match, view });
    return moves;
  };
  const match = context.makeMatch({
    luck,
    onHand() {
      earlierMoves = addScene(match, null);
      notes = new Notes(context);
    },
    onDraw({ hand, slots }, weights, intent) {
      luck?.addDraw(hand, slots, weights, intent);
      notes.addWeights(weights);
    },
    onFault(fault) {
      faults[fault.call.slot]!++;
      notes.addFault(context.bots.report(fault));
    },
  });

  const untilTurn = (): Promise<Scene[]> =>
    Promise.race([played, new Promise<void>((resolve) => (onTurn = resolve))]).then(() => {
      context.bots.countCalls(match);
      return scenes.splice(0);
    });
  const person: Player = {
    act: (view) =>
      new Promise((answer) => {
        addScene(match, view.toJSON());
        resume = (choice) => (answer(choice), untilTurn());
        onTurn();
      }),
  };
  const fixture = context.fixture(task, task.from, 0);
  const loadedBots = fixture.loadedBots.with(0, { makePlayer: () => person });
  const track = { match, begin: () => ({ ...fixture, loadedBots, script: script ?? undefined }), end() {} };
  listenToPrinting((printed) => notes.addPrint(printed));
  // Play begins once `untilTurn` is listening.
  const played = Promise.resolve().then(() => context.play(task, 1, () => track));
  return untilTurn();
}
