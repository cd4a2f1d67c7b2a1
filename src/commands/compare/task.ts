// Plays a bot and its baseline on the same deals, and finds where they first part ways in a hand, and what that costs.
import { ACTION_NAMES, type History } from "../../game/history.js";
import { addressOf } from "../../match/kind.js";
import type { Match } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { VersionScore } from "../../play/tasks/versions.js";
import type { Task } from "../../pool/task.js";
import type { Fork } from "./result.js";

export interface Paired {
  /** By round: the bot's score at each table, and then the baseline's, in parts of a chip. */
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
  /** Matches whose twin has not ended, by the index of the bot's. With bots that answer late, either may end first. */
  const unpaired = new Map<number, Transcript>();
  await context.playRounds(
    task,
    () => new Transcriber(terms),
    (version, { table }) => version.begin(slots[table % slots.length]!),
    ({ score, transcript }, { round }, index) => {
      scores[index] = score;
      // Hands on fresh cards have no twin.
      if (task.fresh.length > 0) return;
      const isBaseline = index % (2 * slots.length) >= slots.length;
      const pair = isBaseline ? index - slots.length : index;
      const twin = unpaired.get(pair);
      if (twin === undefined) return void unpaired.set(pair, transcript);
      unpaired.delete(pair);
      const [bot, baseline] = isBaseline ? [twin, transcript] : [transcript, twin];
      const table = index % slots.length;
      notePartings(partings, bot, baseline, table, addressOf(terms, { round, table, rotation: 0, hand: 0 }).hand);
    },
  );
  return { scores, partings, substitutions: context.bots.substitutions - substitutions };
}

/** A hand in which the bot won fewer chips than its baseline. `hand` counts from 1, and `table` from 0. */
interface Loss {
  readonly table: number;
  readonly hand: number;
  readonly kind: number;
  readonly chips: number;
  readonly baselineChips: number;
}

/** Partings as plain data, which add up in any order. */
export interface Partings {
  /** By kind: how many hands, and what the bot earned in them less what the baseline did, in parts of a chip. */
  readonly kinds: Map<number, { hands: number; parts: number }>;
  /** The costliest first. */
  readonly losses: Loss[];
}

const LOSSES_KEPT = 5;

export function makePartings(): Partings {
  return { kinds: new Map(), losses: [] };
}

export function addPartings(partings: Partings, other: Partings): void {
  for (const [kind, { hands, parts }] of other.kinds) addKind(partings, kind, hands, parts);
  for (const loss of other.losses) addLoss(partings, loss);
}

function addKind({ kinds }: Partings, kind: number, hands: number, parts: number): void {
  const sums = kinds.get(kind);
  if (sums === undefined) return void kinds.set(kind, { hands, parts });
  sums.hands += hands;
  sums.parts += parts;
}

function byCost(a: Loss, b: Loss): number {
  return a.chips - a.baselineChips - (b.chips - b.baselineChips) || a.hand - b.hand || a.table - b.table;
}

function addLoss({ losses }: Partings, loss: Loss): void {
  if (losses.length === LOSSES_KEPT && byCost(loss, losses.at(-1)!) > 0) return;
  losses.push(loss);
  losses.sort(byCost).splice(LOSSES_KEPT);
}

/** An action in a byte: the street, whether the version made it, and the move. A kind is two of them. */
function codeOf(history: History, index: number, isOwn: number): number {
  return (history.streetAt(index) << 4) | (isOwn << 3) | history.moveAt(index);
}

export function forkOf(kind: number): Fork {
  return {
    street: kind >> 12,
    actor: (kind >> 11) & 1 ? "bot" : "opponent",
    action: ACTION_NAMES[(kind >> 8) & 7]!,
    baselineAction: ACTION_NAMES[kind & 7]!,
  };
}

/** A match as one version played it. */
interface Transcript {
  /** The code of every action. */
  readonly actions: number[];
  /** By hand: where its actions start. One more marks the end. */
  readonly starts: number[];
  readonly nets: number[];
  readonly earnings: number[];
}

class Transcriber extends VersionScore {
  transcript!: Transcript;

  override begin(slots: number): void {
    super.begin(slots);
    this.transcript = { actions: [], starts: [0], nets: [], earnings: [] };
  }

  override onHand(match: Match): void {
    super.onHand(match);
    const { history } = match.hand;
    const { actions, starts, nets, earnings } = this.transcript;
    for (let i = 0; i < history.length; i++)
      actions.push(codeOf(history, i, (this.slots >> match.slots[history.seatAt(i)]!) & 1));
    starts.push(actions.length);
    nets.push(this.net);
    earnings.push(this.earned);
  }
}

/** Notes each hand that went another way in the baseline's match. `firstHand` is the number of the match's first. */
function notePartings(
  partings: Partings,
  bot: Transcript,
  baseline: Transcript,
  table: number,
  firstHand: number,
): void {
  for (let hand = 0; hand < bot.nets.length; hand++) {
    // While the actions agree, so does the state of the hand: neither list can end before the other.
    const end = bot.starts[hand + 1]!;
    let own = bot.starts[hand]!;
    let other = baseline.starts[hand]!;
    for (; own < end && bot.actions[own] === baseline.actions[other]; own++) other++;
    if (own === end) continue;
    const kind = (bot.actions[own]! << 8) | baseline.actions[other]!;
    addKind(partings, kind, 1, bot.earnings[hand]! - baseline.earnings[hand]!);
    const chips = bot.nets[hand]!;
    const baselineChips = baseline.nets[hand]!;
    if (chips < baselineChips) addLoss(partings, { table, hand: firstHand + hand, kind, chips, baselineChips });
  }
}
