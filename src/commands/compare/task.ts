import { addressOf } from "../../match/kind.js";
import type { MatchListener } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import type { Task } from "../../pool/task.js";
import { makePartings, type Partings, Transcript } from "./partings.js";

export interface Paired {
  /** By round and then by table: the bot's score and then the baseline's, in parts of a chip. */
  readonly scores: Float64Array;
  readonly partings: Partings;
  /** How often the bot answered for a baseline that threw. */
  readonly substitutions: number;
}

/** Plays rounds with the bot and with its baseline. The input is the seating's `slots`. */
export default async function playPairs(context: TaskContext, task: Task<readonly number[]>): Promise<Paired> {
  const { terms } = context.job;
  const { input: slots, from } = task;
  const scores = new Float64Array(2 * (task.to - from) * slots.length);
  const { substitutions } = context.bots;
  const partings = makePartings();
  /** Matches whose twin is still being played, by pair. With bots that answer late, either may end first. */
  const unpaired = new Map<number, Transcript>();
  const spare: Transcript[] = [];

  await context.play(task, scores.length, () => {
    let transcript: Transcript;
    const listener: MatchListener = {
      get luck() {
        return transcript.luck;
      },
      onHand: (match) => transcript.onHand(match),
      onDraw: (match, weights, intent) => transcript.onDraw(match, weights, intent),
    };
    const match = context.makeMatch(listener);
    return {
      match,
      begin(index) {
        const pair = index >> 1;
        const table = pair % slots.length;
        transcript = spare.pop() ?? new Transcript(terms);
        transcript.begin(slots[table]!);
        return context.fixture(task, from + Math.floor(pair / slots.length), (index & 1) * slots.length + table);
      },
      end(index) {
        const pair = index >> 1;
        scores[index] = transcript.score;
        const twin = unpaired.get(pair);
        if (twin === undefined) return void unpaired.set(pair, transcript);
        unpaired.delete(pair);
        const [bot, baseline] = index & 1 ? [twin, transcript] : [transcript, twin];
        const table = pair % slots.length;
        const first = addressOf(terms, { round: match.round, table, rotation: 0, hand: 0 });
        // Hands on fresh cards have no twin.
        if (task.fresh.length === 0) bot.noteAgainst(baseline, partings, table, first.hand);
        spare.push(bot, baseline);
      },
    };
  });
  return { scores, partings, substitutions: context.bots.substitutions - substitutions };
}
