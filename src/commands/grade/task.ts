// The task that grades recorded hands. Its range counts hands, and not rounds, so that one long match still spreads
// over the workers. It loads the opponent alone.
import { faultOf } from "../../bot/fault.js";
import { keyOf } from "../../game/keys.js";
import type { LoadedBot } from "../../match/chair.js";
import { CallCell, IDLE } from "../../match/current-call.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Cut, type Task } from "../../pool/task.js";
import type { GradedHand } from "../../standings/grade.js";
import { Grader, NotKnown } from "./grader.js";
import { KnownOpponent, OpponentFault, tryOut } from "./opponent.js";
import { playedHands } from "./recorded.js";

/** The opponent's entry, and the first of its slots. The bot's are 0. */
const OPPONENT = 1;

/** The graded hands, or why the opponent is no known one. */
export type Graded = GradedHand[] | string;

const instances = new WeakMap<TaskContext, Map<number, LoadedBot>>();

/** With an empty range, it tries the opponent out. */
export default async function gradeHands(context: TaskContext, task: Task<{ effort: number }>): Promise<Graded> {
  const { currentCall, bots } = context;
  const { terms } = context.job;
  if (!instances.has(context)) instances.set(context, new Map());
  await bots.load([OPPONENT], instances.get(context)!);
  const spare = new Map<number, LoadedBot>();
  if (task.from === task.to) await bots.load([OPPONENT], spare);
  const loadedBot = instances.get(context)!.get(OPPONENT)!;
  const beat = (): number => currentCall[CallCell.Beat]!++;
  // From here on the watchdog blames the opponent.
  currentCall[CallCell.Table] = 0;
  currentCall[CallCell.Step] = OPPONENT;
  currentCall[CallCell.Returned] = IDLE;
  currentCall[CallCell.Matches] = 1;
  try {
    const graded: GradedHand[] = [];
    if (task.from === task.to) {
      await tryOut(loadedBot, spare.get(OPPONENT)!, beat, terms);
      return graded;
    }
    const opponent = await new KnownOpponent(loadedBot, beat).open();
    const grader = new Grader(opponent.answer, keyOf(terms.seed, "grade"), task.input.effort);
    for (const { number, hand, seat } of playedHands(terms, task.known!, task.from, task.to))
      graded.push(grader.grade(hand, seat, number));
    opponent.close();
    return graded;
  } catch (error) {
    if (error instanceof NotKnown) return error.message;
    if (!(error instanceof OpponentFault)) throw error;
    const call = { round: 0, table: 0, rotation: 0, hand: 0, step: 0, slot: OPPONENT };
    const fault = bots.report(faultOf(call, error.cause));
    throw new Cut({ kind: "fault", fault: { ...fault, message: `${fault.message}\n  ${error.message}` } });
  } finally {
    spare.get(OPPONENT)?.close?.();
    currentCall[CallCell.Step] = IDLE;
    currentCall[CallCell.Matches] = 0;
  }
}
