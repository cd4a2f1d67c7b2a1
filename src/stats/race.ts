// Finds the best of many runners that play the same rounds, and drops those that have fallen clearly behind.
import { criticalValue } from "./interval.js";

/** Rounds are summed in at most this many blocks, so that memory does not grow with the race's length. */
const MOST_BLOCKS = 1024;
const FIRST_LOOK = 20;
/** A runner that has differed from the leader in fewer blocks than this may only have been unlucky. */
const FEWEST_TELLING_BLOCKS = 10;
/** At one look, about half of this bounds the chance that the best runner is dropped. */
const CHANCE = 0.01;

export class Race {
  /** The runners that are still in, in order. */
  live: readonly number[];
  /** By runner: how many rounds it has played. */
  readonly played: number[];
  private readonly rounds: number;
  private readonly blockSize: number;
  /** By runner: its score in each block. */
  private readonly blocks: Float64Array[];

  /** `rounds` is the most that anyone plays. */
  constructor(runners: number, rounds: number) {
    this.rounds = rounds;
    this.blockSize = Math.ceil(rounds / MOST_BLOCKS);
    this.live = Array.from({ length: runners }, (_, runner) => runner);
    this.played = this.live.map(() => 0);
    this.blocks = this.live.map(() => new Float64Array(Math.ceil(rounds / this.blockSize)));
  }

  /** The first round number after this one at which to {@link drop}: 20 blocks, then half as many again, and the end. */
  nextLook(round: number): number {
    let look = FIRST_LOOK;
    while (look * this.blockSize <= round) look = Math.ceil(1.5 * look);
    return Math.min(look * this.blockSize, this.rounds);
  }

  /** Adds a runner's next round. */
  add(runner: number, score: number): void {
    this.blocks[runner]![Math.floor(this.played[runner]!++ / this.blockSize)]! += score;
  }

  /** A runner's score over the rounds that it has played, or over the fewer that `other` has. */
  total(runner: number, other: number = runner): number {
    const blocks = Math.ceil(this.played[other]! / this.blockSize);
    return this.blocks[runner]!.subarray(0, blocks).reduce((sum, score) => sum + score, 0);
  }

  /** The live runner with the highest score, the first among equals. */
  leader(): number {
    return this.live.reduce((best, runner) => (this.total(runner) > this.total(best) ? runner : best));
  }

  /** Drops each runner that a paired t-test puts behind the leader. The more runners, the luckier a leader can be. */
  drop(): void {
    const leader = this.leader();
    const count = Math.floor(this.played[leader]! / this.blockSize);
    const ahead = this.blocks[leader]!.subarray(0, count);
    this.live = this.live.filter((runner) => {
      const gaps = ahead.map((score, block) => score - this.blocks[runner]![block]!);
      if (gaps.filter((gap) => gap !== 0).length < FEWEST_TELLING_BLOCKS) return true;
      const mean = gaps.reduce((sum, gap) => sum + gap, 0) / count;
      const variance = gaps.reduce((sum, gap) => sum + (gap - mean) * (gap - mean), 0) / (count - 1);
      return mean <= criticalValue(count, CHANCE / this.blocks.length) * Math.sqrt(variance / count);
    });
  }
}
