// Groups of items, numbered from 0. Which groups a key samples is a stored format: a golden test holds it.
import { type Key, Stream } from "../game/stream.js";

/** The number of ways to choose `size` of `items`. */
export function countGroups(items: number, size: number): number {
  let count = 1n;
  for (let chosen = 0; chosen < size; chosen++) count = (count * BigInt(items - chosen)) / BigInt(chosen + 1);
  return Number(count);
}

/** Every group of `size`, of the items `from` that one on, in dictionary order. */
export function allGroups(items: number, size: number, from = 0): number[][] {
  if (size === 0) return [[]];
  const firsts = Array.from({ length: items - size - from + 1 }, (_, step) => from + step);
  return firsts.flatMap((first) => allGroups(items, size - 1, first + 1).map((rest) => [first, ...rest]));
}

/**
 * `count` different groups, in dictionary order. No item is in two groups more than another, and pairs of items meet as
 * evenly as a bounded search can make them.
 */
export function sampleGroups(items: number, size: number, count: number, key: Key): number[][] {
  const total = countGroups(items, size);
  if (2 * count > total) {
    // All the groups together are perfectly even, so what an even sample leaves out is as even as it is.
    const left = new Set(sampleGroups(items, size, Math.max(0, total - count), key).map(idOf));
    return allGroups(items, size).filter((group) => !left.has(idOf(group)));
  }
  const sample = new Sample(items, size, new Stream().seed(key, 0, 0));
  while (sample.groups.length < count) sample.grow();
  sample.evenItems();
  sample.evenPairs();
  return sample.groups.toSorted((a, b) => (idOf(a) < idOf(b) ? -1 : 1));
}

/** Text that is equal, and sorts, as sorted groups do. */
function idOf(group: readonly number[]): string {
  return String.fromCharCode(...group);
}

function replaced(group: readonly number[], leaving: number, joining: number): number[] {
  return group.map((item) => (item === leaving ? joining : item)).sort((a, b) => a - b);
}

/** Different groups, each sorted, with a count of how often each item and each pair is in them. */
class Sample {
  readonly groups: number[][] = [];
  private readonly ids = new Set<string>();
  private readonly uses = new Int32Array(this.items);
  /** At `a * items + b`, and the same at `b * items + a`. */
  private readonly meetings = new Int32Array(this.items * this.items);

  constructor(
    private readonly items: number,
    private readonly size: number,
    private readonly stream: Stream,
  ) {}

  /** Adds a group of the least used items that have met least, or any new group if that one is taken. */
  grow(): void {
    const { items, size, meetings } = this;
    const costs = this.uses.map((uses) => 2 * uses);
    let group: number[] = [];
    while (group.length < size) {
      let best = this.below(items);
      for (let step = 1, item = best; step < items; step++) {
        if (++item === items) item = 0;
        if (costs[item]! < costs[best]!) best = item;
      }
      group.push(best);
      for (let item = 0; item < items; item++) costs[item]! += 3 * meetings[best * items + item]!;
      costs[best] = 1 << 30;
    }
    while (this.ids.has(idOf(group.sort((a, b) => a - b)))) {
      const drawn = new Set<number>();
      while (drawn.size < size) drawn.add(this.below(items));
      group = [...drawn];
    }
    this.put(this.groups.length, group);
  }

  /** Gives places of the most used item to the least used, until they differ by one at most. */
  evenItems(): void {
    const { uses, groups } = this;
    for (;;) {
      const most = uses.indexOf(Math.max(...uses));
      const least = uses.indexOf(Math.min(...uses));
      if (uses[most]! - uses[least]! <= 1) return;
      // More groups hold only `most` than only `least`, so at least one of them turns into a new group.
      let at = this.below(groups.length);
      while (!groups[at]!.includes(most) || !this.canReplace(groups[at]!, most, least)) at = (at + 1) % groups.length;
      this.put(at, replaced(groups[at]!, most, least));
    }
  }

  /** Swaps items between groups to lower the sum of the squares of the meetings. It keeps each item's count. */
  evenPairs(): void {
    const { items, size, groups, meetings } = this;
    const pairs = countGroups(items, 2);
    const held = groups.length * countGroups(size, 2);
    if (held === 0) return;
    const each = Math.floor(held / pairs);
    const perfect = pairs * each * each + (held % pairs) * (2 * each + 1);
    let excess = meetings.reduce((sum, met) => sum + met * met, 0) / 2 - perfect;

    const tries = Math.min(400_000, 20_000 + 4000 * groups.length);
    for (let tried = 0; tried < tries && excess > 0; tried++) {
      const [i, j] = [this.below(groups.length), this.below(groups.length)];
      const [first, second] = [groups[i]!, groups[j]!];
      const [a, b] = [first[this.below(size)]!, second[this.below(size)]!];
      if (first.includes(b) || second.includes(a)) continue;
      const change = this.changeOf(first, a, b, second) + this.changeOf(second, b, a, first);
      // Early on, a rare step uphill gets the search out of a dead end.
      if (change > 0 && !(change <= 4 && 2 * tried < tries && this.below(tries) < 200)) continue;
      if (!this.canReplace(first, a, b) || !this.canReplace(second, b, a)) continue;
      this.put(i, replaced(first, a, b));
      this.put(j, replaced(second, b, a));
      excess += change;
    }
  }

  /** What one group's half of a swap adds to the sum of squares. Items in both groups keep their meetings. */
  private changeOf(group: readonly number[], leaving: number, joining: number, other: readonly number[]): number {
    const { items, meetings } = this;
    let change = 0;
    for (const item of group) {
      if (item === leaving || other.includes(item)) continue;
      change += 2 * (meetings[joining * items + item]! - meetings[leaving * items + item]! + 1);
    }
    return change;
  }

  private canReplace(group: readonly number[], leaving: number, joining: number): boolean {
    return !group.includes(joining) && !this.ids.has(idOf(replaced(group, leaving, joining)));
  }

  private put(at: number, group: number[]): void {
    const old = this.groups[at];
    if (old) {
      this.ids.delete(idOf(old));
      this.tally(old, -1);
    }
    this.groups[at] = group;
    this.ids.add(idOf(group));
    this.tally(group, 1);
  }

  private tally(group: readonly number[], step: number): void {
    for (const a of group) {
      this.uses[a]! += step;
      for (const b of group) if (a !== b) this.meetings[a * this.items + b]! += step;
    }
  }

  private below(bound: number): number {
    return Math.floor(this.stream.fraction() * bound);
  }
}
