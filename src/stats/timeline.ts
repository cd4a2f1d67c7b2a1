const MOST_BLOCKS = 64;

/** The scores of some rounds that lie close together. */
export interface Block {
  rounds: number;
  /** Whole numbers, by measure and row. */
  readonly sums: Float64Array;
}

/**
 * Scores in at most 64 blocks of rounds, however long the run. Block `i` holds rounds from `i * width`. The width is a
 * power of two that depends only on the last round, so timelines add up to the same one in any order.
 */
export interface Timeline {
  width: number;
  blocks: Map<number, Block>;
}

export function makeTimeline(): Timeline {
  return { width: 1, blocks: new Map() };
}

/** The block that holds a round. It is made, with `size` sums, if it is new. */
export function blockAt(timeline: Timeline, round: number, size: number): Block {
  if (round >= timeline.width * MOST_BLOCKS) widen(timeline, round);
  const index = Math.floor(round / timeline.width);
  let block = timeline.blocks.get(index);
  if (!block) timeline.blocks.set(index, (block = { rounds: 0, sums: new Float64Array(size) }));
  return block;
}

export function addTimeline(timeline: Timeline, other: Timeline): void {
  // Widest first: the other's blocks must not be split.
  if (timeline.width < other.width) widen(timeline, other.width * MOST_BLOCKS - 1);
  for (const [index, { rounds, sums }] of other.blocks) {
    const block = blockAt(timeline, index * other.width, sums.length);
    block.rounds += rounds;
    for (let i = 0; i < sums.length; i++) block.sums[i]! += sums[i]!;
  }
}

/** The blocks, earliest first. */
export function blocksOf(timeline: Timeline): Block[] {
  return [...timeline.blocks].toSorted(([a], [b]) => a - b).map(([, block]) => block);
}

function widen(timeline: Timeline, round: number): void {
  const narrow = { ...timeline };
  while (round >= timeline.width * MOST_BLOCKS) timeline.width *= 2;
  timeline.blocks = new Map();
  addTimeline(timeline, narrow);
}
