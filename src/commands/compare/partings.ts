// Where two versions first part ways in a hand, and what that costs.
import { ACTION_NAMES, type ActionName, type History } from "../../game/history.js";
import type { Match } from "../../match/match.js";
import { VersionScore } from "../../play/tasks/versions.js";

/** The first action of a hand that was not the same with the bot as with its baseline. */
export interface Fork {
  /** 3 to 7. */
  readonly street: number;
  /** Who acted. An opponent that learns may act differently because of earlier hands. */
  readonly actor: "bot" | "opponent";
  /** What was done at the bot's table. */
  readonly action: ActionName;
  /** What was done at the baseline's. */
  readonly baselineAction: ActionName;
}

/** A hand in which the bot won fewer chips than its baseline. `hand` counts from 1, and `table` from 0. */
export interface Loss {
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

/** A version's score in a match, with every action and every hand's result. */
export class Transcript extends VersionScore {
  private hands = 0;
  private actions = new Uint8Array(4096);
  /** By hand: where its actions start. One more marks the end. */
  private readonly starts = [0];
  private readonly nets: number[] = [];
  private readonly earnings: number[] = [];

  override begin(slots: number): void {
    super.begin(slots);
    this.hands = 0;
  }

  override onHand(match: Match): void {
    super.onHand(match);
    const { history } = match.hand;
    const start = this.starts[this.hands]!;
    if (start + history.length > this.actions.length) {
      const larger = new Uint8Array(2 * (start + history.length));
      larger.set(this.actions);
      this.actions = larger;
    }
    for (let i = 0; i < history.length; i++)
      this.actions[start + i] = codeOf(history, i, (this.slots >> match.slots[history.seatAt(i)]!) & 1);
    this.nets[this.hands] = this.net;
    this.earnings[this.hands] = this.earned;
    this.starts[++this.hands] = start + history.length;
  }

  /** Notes each hand that went another way in the baseline's match. `firstHand` is the number of the match's first. */
  noteAgainst(baseline: Transcript, partings: Partings, table: number, firstHand: number): void {
    for (let hand = 0; hand < this.hands; hand++) {
      // While the actions agree, so does the state of the hand: neither list can end before the other.
      const end = this.starts[hand + 1]!;
      let own = this.starts[hand]!;
      let other = baseline.starts[hand]!;
      for (; own < end && this.actions[own] === baseline.actions[other]; own++) other++;
      if (own === end) continue;
      const kind = (this.actions[own]! << 8) | baseline.actions[other]!;
      addKind(partings, kind, 1, this.earnings[hand]! - baseline.earnings[hand]!);
      const chips = this.nets[hand]!;
      const baselineChips = baseline.nets[hand]!;
      if (chips < baselineChips) addLoss(partings, { table, hand: firstHand + hand, kind, chips, baselineChips });
    }
  }
}
