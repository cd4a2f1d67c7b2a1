// An entry's `concurrency`. Each thread has a fixed share of it, so the threads need not talk to each other.
import { isPromise } from "../bot/answer.js";
import type { Player, View } from "../bot/contract.js";
import { lendMathRandom } from "../hosts/globals.js";
import type { LoadedBot } from "../match/chair.js";
import { withStandIns } from "../match/stand-in.js";
import { isChecked, type Job } from "./job.js";

/** The calls that one thread has in flight to one bot. */
export class Permits {
  limit = 1;
  /** Whether a call has ever outlasted the promise queue, as one to a server does. */
  hasWaited = false;
  private inFlight = 0;
  private isLookDue = false;
  /** Hands that are under way go first, so that as few as possible are lost if the run is stopped. */
  private readonly underWay: (() => void)[] = [];
  private readonly starting: (() => void)[] = [];

  /** Makes a call now, or in its turn. It has no view if it tells of a result. `onQueued` hears how long it had to wait. */
  use<T>(call: () => T, view: View | null, onQueued: (ms: number) => void): T | Promise<T> {
    const isFree = this.inFlight < this.limit && this.underWay.length === 0;
    if (isFree && this.starting.length === 0) return this.start(call);
    const isUnderWay = view === null || hasActed(view);
    if (isFree && isUnderWay) return this.start(call);
    const since = performance.now();
    return new Promise((resolve, reject) => {
      (isUnderWay ? this.underWay : this.starting).push(() => {
        onQueued(performance.now() - since);
        try {
          resolve(this.start(call));
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  private start<T>(call: () => T): T {
    const answer = call();
    if (isPromise(answer)) {
      this.inFlight++;
      answer.then(this.release, this.release);
      this.lookSoon();
    }
    return answer;
  }

  private readonly release = (): void => {
    this.inFlight--;
    this.lookSoon();
  };

  /** Starts the queued calls once the promise queue is empty. By then, a match that was answered has made its next call. */
  private lookSoon(): void {
    if (this.isLookDue) return;
    this.isLookDue = true;
    setImmediate(() => {
      this.isLookDue = false;
      this.hasWaited ||= this.inFlight > 0;
      while (this.inFlight < this.limit && this.underWay.length + this.starting.length > 0)
        (this.underWay.shift() ?? this.starting.shift())!();
    });
  }
}

function hasActed({ history, seat }: View): boolean {
  return history.some((action) => action.seat === seat && action.action !== "bringIn");
}

/** One thread's share of so many permits. */
export function shareOf(permits: number, lane: number, lanes: number): number {
  return Math.floor((permits + lanes - 1 - lane) / lanes);
}

/** The same loaded bot, whose players wait for a permit. */
export function limited(loadedBot: LoadedBot, permits: Permits, onQueued: (ms: number) => void): LoadedBot {
  return withStandIns(loadedBot, (player, random): Player => {
    const inTurn = <T>(call: () => T, view: View | null): T | Promise<T> =>
      permits.use(() => lendMathRandom(random, call), view, onQueued);
    return {
      act: (view) => inTurn(() => player.act(view), view) as ReturnType<Player["act"]>,
      ...(player.onHandEnd && { onHandEnd: (result) => inTurn(() => player.onHandEnd!(result), null) }),
    };
  });
}

/** From this `concurrency` on, the repeat check has one of the calls to itself. Below it, it waits for a break in play. */
export const ENOUGH_TO_SHARE = 10;

/** The calls to an entry that play may have in flight, or `null` for any number. */
export function permitsOf(job: Job, fresh: readonly number[], entry: number): number | null {
  const { concurrency } = job.entries[entry]!;
  if (concurrency === null || concurrency < ENOUGH_TO_SHARE) return concurrency;
  const isShared = job.entries.some(
    (_, other) => limitOf(job, other) === limitOf(job, entry) && isChecked(job, fresh, other),
  );
  return isShared ? concurrency - 1 : concurrency;
}

/** The entry whose `concurrency` this one's calls count towards. The versions of one bot share theirs. */
export function limitOf({ entries, versions = 1 }: Job, entry: number): number {
  return Math.min(entry, entries.length - versions);
}

/** Every thread needs at least one of each entry's permits. */
export function mostThreadsOf(job: Job, fresh: readonly number[]): number | undefined {
  const permits = job.entries.flatMap((_, entry) => permitsOf(job, fresh, entry) ?? []);
  return permits.length === 0 ? undefined : Math.min(...permits);
}
