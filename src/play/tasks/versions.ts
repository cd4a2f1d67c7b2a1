// Scores several versions of one entry.
import type { Mixture } from "../../bot/answer.js";
import type { Intent } from "../../game/hand.js";
import { PARTS_OF_A_CHIP } from "../../match/kind.js";
import { Luck } from "../../match/luck/luck.js";
import type { Match, MatchListener } from "../../match/match.js";
import type { Terms } from "../../match/terms.js";
import type { Task } from "../../pool/task.js";
import type { TaskContext } from "./context.js";

/** One version's score in one match at a time, by the experiment's estimator. */
export class VersionScore implements MatchListener {
  /** The version's slots, as bits. */
  slots = 0;
  /** The chips that it won in the last hand. */
  protected net = 0;
  /** The same in parts of a chip, less the luck of that hand's cards. */
  protected earned = 0;
  private chips = 0;
  readonly luck: Luck | null;

  constructor(terms: Terms) {
    this.luck = terms.estimator === "adjusted" ? new Luck(terms) : null;
  }

  /** In whole parts of a chip. */
  get score(): number {
    return this.chips * PARTS_OF_A_CHIP - this.ownLuck();
  }

  begin(slots: number): void {
    this.slots = slots;
    this.chips = 0;
  }

  onHand({ hand, slots, counter }: Match): void {
    let net = 0;
    for (let seat = 0; seat < hand.seats; seat++) net += ((this.slots >> slots[seat]!) & 1) * hand.net(seat);
    const before = this.ownLuck();
    this.luck?.addCards(hand, slots, counter);
    this.chips += this.net = net;
    this.earned = net * PARTS_OF_A_CHIP - (this.ownLuck() - before);
  }

  onDraw(match: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(match.hand, match.slots, weights, intent);
  }

  private ownLuck(): number {
    const { luck, slots } = this;
    if (luck === null) return 0;
    let parts = 0;
    for (let slot = 0; slots >> slot !== 0; slot++) parts += ((slots >> slot) & 1) * luck.parts[slot]!;
    return parts;
  }
}

export interface Scored {
  /** By round and then by version: the score over its tables, in parts of a chip. */
  readonly scores: Float64Array;
  /** How often a substitute answered for a version that threw. */
  readonly substitutions: number;
}

/** Plays the versions whose tables the task lists. The input is the seating's `slots`. */
export default async function scoreVersions(context: TaskContext, task: Task<readonly number[]>): Promise<Scored> {
  const { substitutions } = context.bots;
  const { input: slots } = task;
  const scores = new Float64Array(((task.to - task.from) * task.tables.length) / slots.length);
  await context.playRounds(
    task,
    () => new VersionScore(context.job.terms),
    (version, { table }) => version.begin(slots[table % slots.length]!),
    (version, _, index) => (scores[Math.floor(index / slots.length)]! += version.score),
  );
  return { scores, substitutions: context.bots.substitutions - substitutions };
}
