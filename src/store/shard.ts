import { InputError, option } from "../base/errors.js";

/** One of `count` shares of a run, numbered from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

const MAX_SHARDS = 100_000;

export function isShard({ index, count }: Shard): boolean {
  return Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count && count <= MAX_SHARDS;
}

export function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (isShard({ index, count })) return { index, count };
  throw new InputError(
    `${option("shard")} must be I/N, such as 2/8, with I from 1 to N and N at most 100,000, not ${JSON.stringify(text)}`,
  );
}

/** A shard is a range of rounds: from the first up to, but not including, the second. */
export function roundsOfShard(shard: Shard | null, rounds: number): [number, number] {
  if (shard === null) return [0, rounds];
  const edge = (index: number): number => Number((BigInt(rounds) * BigInt(index)) / BigInt(shard.count));
  return [edge(shard.index - 1), edge(shard.index)];
}
