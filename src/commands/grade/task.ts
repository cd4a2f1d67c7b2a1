// The task that grades recorded hands. Its range counts hands, and not rounds, so that one long match still spreads
// over the workers. It loads the opponent alone.
import { isOutage } from "../../base/errors.js";
import type { Weights } from "../../bot/contract.js";
import { keyOf } from "../../game/keys.js";
import { Stream } from "../../game/stream.js";
import { dealNumbered, handOf, type State, stateAt } from "../../kit/state.js";
import { stakesOf } from "../../kit/table.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Terms } from "../../match/terms.js";
import { Asker, ImaginedFault, questioning } from "../../play/asker.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { Task } from "../../pool/task.js";
import type { GradedHand } from "../../standings/grade.js";
import { gradeHand, known, NotKnown, playedHands, UNSTEADY } from "./grader.js";

const TRIED_HANDS = 1000;
const OTHER_PLAYERS = [1, 0, 7, 6, 5, 4, 3, 2];

/** The opponent's entry, and the first of its slots. The bot's are 0. */
const OPPONENT = 1;

/** The graded hands, or why the opponent is no known one. */
export type Graded = GradedHand[] | string;

/** A thread keeps an instance for imagined hands, apart from the one that plays the real ones. */
const kept = new Map<number, LoadedBot>();

/** With an empty range, it tries the opponent out. */
export default async function gradeHands(context: TaskContext, task: Task<{ effort: number }>): Promise<Graded> {
  const { terms } = context.job;
  const key = keyOf(terms.seed, "grade");
  const spare = new Map<number, LoadedBot>();
  const instances = task.from === task.to ? [kept, spare] : [kept];
  for (const each of instances) await context.bots.load([OPPONENT], each);
  return questioning(context, async (beat, onProgress) => {
    const askers = instances.map((each) => new Asker({ loadedBot: each.get(OPPONENT)!, beat }));
    try {
      for (const asker of askers) await asker.open(key);
      if (task.from === task.to) tryOut(askers, terms, onProgress);
      const hands = playedHands(terms, task.known ?? [], task.from, task.to);
      return Array.from(hands, (hand) => gradeHand(askers[0]!, key, task.input.effort, hand));
    } catch (error) {
      if (error instanceof NotKnown) return error.message;
      throw error;
    } finally {
      for (const asker of askers) asker.close();
      spare.get(OPPONENT)?.close?.();
    }
  });
}

/**
 * Throws unless the opponent answers from the view alone, which is more than that it repeats its play. A second instance
 * is asked the first one's questions among other players and in a random order, so that memory shows, even within a hand.
 */
function tryOut([first, second]: Asker[], { rules, seats, seed }: Terms, onHand: (hands: number) => void): void {
  const key = keyOf(seed, "grade/trial");
  const stream = new Stream().seed(key, 0, 0);
  const state = stateAt(stakesOf({ seats, rules }));
  const asked: { again: State; weights: Weights; order: number }[] = [];
  for (let deal = 0; deal < TRIED_HANDS; onHand(++deal)) {
    for (dealNumbered(state, key, deal); !state.done;) {
      const mixture = known(first!, first!.ask(state));
      const again = stateAt(handOf(state).stakes, OTHER_PLAYERS);
      handOf(again).copyFrom(handOf(state));
      asked.push({
        again,
        weights: { fold: mixture.fold, call: mixture.call, raise: mixture.raise },
        order: stream.next(),
      });
      // Half of the moves are any at all, as the bot's may be.
      state.step(stream.below(2) === 0 ? mixture.pick(stream.next()) : stream.below(3));
    }
  }
  try {
    for (const { again, weights } of asked.toSorted((a, b) => a.order - b.order)) {
      if (!known(second!, second!.ask(again)).equals(weights)) throw new NotKnown(UNSTEADY);
      onHand(TRIED_HANDS);
    }
  } catch (error) {
    // The first player had an answer, so this one lacks something that it would have remembered.
    throw error instanceof ImaginedFault && !isOutage(error.cause) ? new NotKnown(UNSTEADY) : error;
  }
}
