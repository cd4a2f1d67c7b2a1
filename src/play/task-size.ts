// Cuts a range of rounds into tasks. Results never depend on where the cuts are.
import { shareOf } from "../pool/concurrency.js";
import { type Done, MAX_MATCHES } from "../pool/task.js";

/** A task is also the largest batch that a bot can be given, so it is longer for bots that make matches pause. */
const PAUSED_TASK_MS = 1000;
/** With this many matches for each call in flight, a task keeps them all going right up to its last hands. */
const MATCHES_FOR_A_PERMIT = 16;

export interface Rounds {
  readonly from: number;
  /** The first round that is not in the range. */
  readonly to: number;
  /** The first round number after this one at which the caller wants to look at the results. No task spans it. */
  readonly nextLook?: ((round: number) => number) | undefined;
  /** The most rounds in one task, for work whose results are large. */
  readonly mostRounds?: number;
}

export class TaskSize {
  /** The first round that is in no task yet. */
  next: number;
  private rounds = 1;
  private best = { rounds: 1, msPerRound: Infinity };
  private look = 0;
  private lastLook: number;

  /** `concurrency` is the most that any entry sets, or 0. */
  constructor(
    private readonly range: Rounds,
    private readonly fullRounds: number,
    private readonly tables: number,
    private readonly concurrency: number,
  ) {
    this.next = this.lastLook = range.from;
  }

  /** The next task, for so many threads. */
  cut(threads: number): { from: number; to: number; isLook: boolean } {
    const { next: from, range, fullRounds } = this;
    const look = this.lookAfter(from);
    const least = this.leastRounds(threads);
    // Tasks that fill their threads from the first hand are long, so each thread gets as many rounds as the next.
    const left = least > 1 ? Math.min(range.to, look) - this.lastLook : range.to - from;
    const rounds = Math.min(Math.max(this.rounds, least), range.mostRounds ?? Infinity, Math.ceil(left / threads));
    const to = (this.next = Math.min(from + rounds, look, range.to, from < fullRounds ? fullRounds : Infinity));
    if (to === look) this.lastLook = to;
    return { from, to, isLook: to === look };
  }

  /** Learns how many rounds make a task of the length that a pool likes. */
  learn(rounds: number, tables: number, { ms, paused }: Done, targetMs: number): void {
    const msPerRound = ms / rounds;
    const wantedMs = paused ? Math.max(targetMs, PAUSED_TASK_MS) : targetMs;
    let least = 1;
    // A bot that answers in batches may take as long over one match as over a hundred, so tasks grow while that pays.
    if (paused && msPerRound < 0.8 * this.best.msPerRound) {
      this.best = { rounds, msPerRound };
      least = Math.min(4 * rounds, Math.ceil(MAX_MATCHES / tables));
    } else if (paused) {
      least = rounds > this.best.rounds ? this.best.rounds : this.rounds;
    }
    this.rounds = Math.max(least, Math.min(Math.floor(wantedMs / msPerRound), 8 * rounds));
  }

  private leastRounds(threads: number): number {
    const matches = Math.min(MAX_MATCHES, MATCHES_FOR_A_PERMIT * shareOf(this.concurrency, 0, threads));
    return Math.max(1, Math.ceil(matches / Math.max(1, this.tables)));
  }

  /** Looks that come too close together to keep the calls in flight are left out, the same ones on any machine. */
  private lookAfter(round: number): number {
    const { nextLook = () => Infinity } = this.range;
    const apart = this.leastRounds(1);
    if (apart === 1) return nextLook(round);
    while (this.look <= round) this.look = nextLook(this.look === 0 ? 0 : this.look + apart - 1);
    return this.look;
  }
}
