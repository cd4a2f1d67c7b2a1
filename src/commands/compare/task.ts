// Plays a bot and its baseline on the same deals, and finds where they first part ways in a hand, and what that costs.
import { ACTION_NAMES } from "../../game/history.js";
import { addressOf } from "../../match/kind.js";
import type { Match } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { type Scored, scoreMatches, VersionScore } from "../../play/tasks/versions.js";
import type { Task } from "../../pool/task.js";
import type { CostlyHand, Fork } from "./result.js";

const HANDS_KEPT = 5;

/** Partings as plain data, which add up in any order. */
export interface Partings {
  /** By kind: how many hands, and what the bot earned in them less what the baseline did, in parts of a chip. */
  readonly kinds: Map<number, { hands: number; parts: number }>;
  readonly costliest: CostlyHand[];
}

export function addKind({ kinds }: Partings, kind: number, hands: number, parts: number): void {
  const sums = kinds.get(kind) ?? { hands: 0, parts: 0 };
  kinds.set(kind, { hands: sums.hands + hands, parts: sums.parts + parts });
}

export function addCostly({ costliest }: Partings, ...hands: CostlyHand[]): void {
  costliest.push(...hands);
  costliest.sort((a, b) => costOf(b) - costOf(a) || a.hand - b.hand || a.table - b.table).splice(HANDS_KEPT);
}

function costOf(hand: CostlyHand | undefined): number {
  return hand ? hand.baselineChips - hand.chips : 1;
}

/** A kind of parting is two actions, each in a byte: the street, whether the version made it, and the move. */
export function forkOf(kind: number): Fork {
  return {
    street: kind >> 12,
    actor: (kind >> 11) & 1 ? "bot" : "opponent",
    action: ACTION_NAMES[(kind >> 8) & 7]!,
    baselineAction: ACTION_NAMES[kind & 7]!,
  };
}

/** A hand as one version played it. What it `earned` is in parts of a chip, less the luck of the hand's cards. */
interface Played {
  readonly actions: number[];
  readonly chips: number;
  readonly earned: number;
}

class Transcriber extends VersionScore {
  hands: Played[] = [];

  override begin(table: number): void {
    super.begin(table);
    this.hands = [];
  }

  override onHand(match: Match): void {
    const { chips, score } = this;
    super.onHand(match);
    const { history } = match.hand;
    const actions: number[] = [];
    for (let i = 0; i < history.length; i++) {
      const isOwn = (this.slots >> match.slots[history.seatAt(i)]!) & 1;
      actions.push((history.streetAt(i) << 4) | (isOwn << 3) | history.moveAt(i));
    }
    this.hands.push({ actions, chips: this.chips - chips, earned: this.score - score });
  }
}

export default async function playPairs(context: TaskContext, task: Task): Promise<Scored & Partings> {
  const { job } = context;
  const count = job.tables.length / 2;
  const partings: Partings = { kinds: new Map(), costliest: [] };
  /** Matches whose twin has not ended. With bots that answer late, either may end first. */
  const unpaired = new Map<number, Played[]>();
  const pair = ({ hands }: Transcriber, { round, table }: Match): void => {
    // Hands on fresh cards have no twin.
    if (task.fresh.length > 0) return;
    const key = round * count + (table % count);
    const twin = unpaired.get(key);
    if (twin === undefined) return void unpaired.set(key, hands);
    unpaired.delete(key);
    const [bot, baseline] = table < count ? [hands, twin] : [twin, hands];
    const first = addressOf(job.terms, { round, table: job.tableNumbers![table]!, rotation: 0, hand: 0 });
    bot.forEach(({ actions, chips, earned }, hand) => {
      const other = baseline[hand]!;
      // While the actions agree, so does the state of the hand: neither list can end before the other.
      const step = actions.findIndex((action, at) => action !== other.actions[at]);
      if (step < 0) return;
      const kind = (actions[step]! << 8) | other.actions[step]!;
      addKind(partings, kind, 1, earned - other.earned);
      if (other.chips - chips < costOf(partings.costliest[HANDS_KEPT - 1])) return;
      const address = { table: first.table, hand: first.hand + hand };
      addCostly(partings, { ...address, ...forkOf(kind), chips, baselineChips: other.chips });
    });
  };
  return { ...(await scoreMatches(context, task, () => new Transcriber(job), pair)), ...partings };
}
