// Scores several versions of one entry.
import type { Mixture } from "../../bot/answer.js";
import type { Intent } from "../../game/hand.js";
import { PARTS_OF_A_CHIP } from "../../match/kind.js";
import { type Luck, luckFor } from "../../match/luck/luck.js";
import type { Match, MatchListener } from "../../match/match.js";
import type { Job } from "../../pool/job.js";
import type { Task } from "../../pool/task.js";
import type { TaskContext } from "./context.js";

/** One version's score in one match at a time, by the experiment's estimator. */
export class VersionScore implements MatchListener {
  /** The version's slots, as bits. */
  protected slots = 0;
  protected chips = 0;
  readonly luck: Luck | null;

  constructor(private readonly job: Job) {
    this.luck = luckFor(job.terms);
  }

  /** In whole parts of a chip. */
  get score(): number {
    const { luck, slots } = this;
    let parts = this.chips * PARTS_OF_A_CHIP;
    for (let slot = 0; luck !== null && slots >> slot !== 0; slot++) parts -= ((slots >> slot) & 1) * luck.parts[slot]!;
    return parts;
  }

  begin(table: number): void {
    const { tables, entries, versions } = this.job;
    this.slots = tables[table]!.reduce(
      (bits, entry, slot) => bits | (+(entry >= entries.length - versions!) << slot),
      0,
    );
    this.chips = 0;
  }

  onHand({ hand, slots, counter }: Match): void {
    for (let seat = 0; seat < hand.seats; seat++) this.chips += ((this.slots >> slots[seat]!) & 1) * hand.net(seat);
    this.luck?.addCards(hand, slots, counter);
  }

  onDraw(match: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(match.hand, match.slots, weights, intent);
  }
}

export interface Scored {
  /** By round and then by the task's tables: the score of the version that sits there. */
  readonly scores: Float64Array;
  /** How often a substitute answered for a version that threw. */
  readonly substitutions: number;
}

export default function scoreVersions(context: TaskContext, task: Task): Promise<Scored> {
  return scoreMatches(context, task, () => new VersionScore(context.job));
}

/** Plays the versions whose tables the task lists, each match with a listener from `open`. */
export async function scoreMatches<Listener extends VersionScore>(
  context: TaskContext,
  task: Task,
  open: () => Listener,
  onEnd?: (listener: Listener, match: Match) => void,
): Promise<Scored> {
  const { substitutions } = context.bots;
  const scores = new Float64Array((task.to - task.from) * task.tables.length);
  const end = (listener: Listener, match: Match, index: number): void => {
    scores[index] = listener.score;
    onEnd?.(listener, match);
  };
  await context.playRounds(task, open, (listener, { table }) => listener.begin(table), end);
  return { scores, substitutions: context.bots.substitutions - substitutions };
}
