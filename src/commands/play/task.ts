// A match with a person in slot 0. A task plays up to their next turn and ends, so no clock runs while they think. The
// match waits on the thread for the next task, so that the bots keep what they have learned.
import type { ViewData } from "../../bot/contract.js";
import { viewOf } from "../../bot/view.js";
import { type HandStory, type ReplayNote, storyOf } from "../../formats/story.js";
import { listenToPrinting } from "../../hosts/globals.js";
import { luckFor } from "../../match/luck/luck.js";
import { type Match, PAUSED } from "../../match/match.js";
import { intentOf, letterAt, type RecordedMatch } from "../../match/record.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { namesBySeat, Notes } from "../../play/tasks/replay.js";
import { Cut, type Task } from "../../pool/task.js";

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

/** The match up to and with the person's move, or `null` to begin one. All of it is needed if a breakdown has cost the thread. */
export type Reply = RecordedMatch | null;

/** The match that waits for the person. */
let waiting: ReturnType<typeof playMatch> | null = null;

/** Gives each hand that has ended, and last the person's next turn, unless the match is over. */
export default async function playToTurn(context: TaskContext, task: Task<Reply>): Promise<Scene[]> {
  const match = waiting ?? playMatch(context, task);
  waiting = null;
  const { value, done } = await match.next(task.input);
  if (!done) waiting = match;
  return value;
}

async function* playMatch(context: TaskContext, task: Task<Reply>): AsyncGenerator<Scene[], Scene[], Reply> {
  const { terms, entries } = context.job;
  const script = task.input ?? undefined;
  const luck = luckFor(terms);
  const faults = entries.map((_, slot) => script?.faults[slot] ?? 0);
  const scenes: Scene[] = [];
  let notes = new Notes(context);
  let earlierMoves = "";

  const addScene = ({ hand, slots, round, fresh, handIndex }: Match): string => {
    const view = hand.actor < 0 ? null : viewOf(hand, slots).toJSON();
    const moves = earlierMoves + Array.from(hand.history.list(), (_, index) => letterAt(hand.history, index)).join("");
    const drawLuck = entries.map((_, slot) => luck?.drawParts[slot] ?? 0);
    const soFar = { round, table: 0, fresh, deals: handIndex + +!view, moves: [moves], drawLuck, faults: [...faults] };
    const story = storyOf(hand, namesBySeat(context.job, match));
    if (handIndex >= (script?.deals ?? 0))
      scenes.push({ story, seat: slots.indexOf(0), notes: notes.list(), match: soFar, view });
    return moves;
  };
  const match: Match = context.makeMatch({
    luck,
    onHand() {
      earlierMoves = addScene(match);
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
  listenToPrinting((printed) => notes.addPrint(printed));

  const fixture = context.fixture(task, task.from, 0);
  const person = { makePlayer: () => ({ act: () => PAUSED }) };
  match.begin({ ...fixture, loadedBots: fixture.loadedBots.with(0, person), script });
  for (;;) {
    const answer = match.advance();
    context.bots.countCalls(match);
    if (answer === null) break;
    if (answer !== PAUSED) await answer;
    else {
      addScene(match);
      const reply = yield scenes.splice(0);
      match.hand.act(intentOf(reply!.moves[0]!.at(-1)!));
    }
  }
  if (match.fault === null) return scenes;
  throw new Cut({ kind: match.brokeDown ? "breakdown" : "fault", fault: context.bots.report(match.fault) });
}
