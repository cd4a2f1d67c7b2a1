import { BEFORE_PLAY } from "../bot/fault.js";
import { startingStacks } from "../game/rules.js";
import { slotAt } from "./deals-match.js";
import { type Finish, type Fixture, Match } from "./match.js";
import { type FreezeoutTerms, type Level, rotationsOf } from "./terms.js";

interface Survivor {
  readonly slot: number;
  readonly chips: number;
}

/** One tournament, played to its end in each of its rotations. */
export class FreezeoutMatch extends Match {
  declare readonly terms: FreezeoutTerms;
  override finishes: Finish[] = [];
  /** In seat order, with the chips that each began the present hand with. */
  private survivors: Survivor[] = [];

  override begin(fixture: Fixture): void {
    super.begin(fixture);
    this.finishes = [];
  }

  protected nextHand(): boolean {
    if (this.handIndex === BEFORE_PLAY) this.startRotation(this.firstRotation);
    else if (this.settleHand() > 1) this.handIndex++;
    else if (this.rotation + 1 < this.endRotation) this.startRotation(this.rotation + 1);
    else return false;

    const { hand, survivors } = this;
    const stacks = survivors.map(({ chips }) => chips);
    hand.setTable(levelAt(this.terms.levels, this.handIndex).rules, stacks);
    hand.deal.shuffle(this.keys.cards, this.counter, survivors.length, this.handIndex + 1);
    this.lane = 16 * (this.handIndex + 1);
    return true;
  }

  protected override knocksOut(): boolean {
    return true;
  }

  protected slotAt(seat: number): number {
    return this.survivors[seat]!.slot;
  }

  private startRotation(rotation: number): void {
    const { rules, seats } = this.terms;
    this.rotation = rotation;
    this.handIndex = 0;
    this.counter = this.fresh ? this.round * rotationsOf(this.terms) + rotation : this.round;
    const deal = this.hand.deal.shuffle(this.keys.cards, this.counter, seats);
    this.survivors = startingStacks(rules, seats).map((chips, seat) => ({ slot: slotAt(deal, rotation, seat), chips }));
  }

  /** Moves the chips, gives busted players their places, moves the deal on a seat, and returns how many are left. */
  private settleHand(): number {
    const before = this.survivors;
    const left: Survivor[] = [];
    const busted: Survivor[] = [];
    for (let step = 1; step <= before.length; step++) {
      const seat = step % before.length;
      const player = before[seat]!;
      const chips = player.chips + this.hand.net(seat);
      if (chips > 0) left.push({ slot: player.slot, chips });
      else busted.push(player);
    }
    for (const { slot, chips } of busted) {
      const best = left.length + 1 + busted.filter((other) => other.chips > chips).length;
      this.finishes.push({ slot, best, worst: best + busted.filter((other) => other.chips === chips).length - 1 });
    }
    if (left.length === 1) this.finishes.push({ slot: left[0]!.slot, best: 1, worst: 1 });
    this.survivors = left;
    return left.length;
  }
}

function levelAt(levels: readonly Level[], hand: number): Level {
  let end = 0;
  return levels.find((level) => hand < (end += level.hands)) ?? levels.at(-1)!;
}
