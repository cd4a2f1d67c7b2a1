// Which matches the repeat check has recorded, and which seat and rotation of each it asks about.
import { kindOf, playsPerMatch } from "../match/kind.js";
import { type RecordedMatch, RecordedMatches, type Sample } from "../match/record.js";
import { rotationsOf } from "../match/terms.js";
import { type Job, seatingEach } from "../pool/job.js";
import type { Task } from "../pool/task.js";

/** Every round is recorded up to this many hands, and then one in `FIRST_STRIDE`. */
const THOROUGH_HANDS = 100_000;
const FIRST_STRIDE = 50;
/** Past this many moves, every other match is let go. */
const MOST_MOVES = 3_000_000;
/** With no more tables than this, all are recorded in such a round; otherwise enough to seat everyone. */
const FEW_TABLES = 8;
/** What a checkpoint keeps for each entry. */
export const KEPT = { rounds: 3, moves: 2000 } as const;

/** The entry that a sample asks. */
export function entryAsked({ tables }: Job, { table, slot }: Sample): number {
  return tables[table]![slot]!;
}

/** The samples that ask certain entries. */
export function samplesFor(job: Job, samples: readonly Sample[], isAsked: (entry: number) => boolean): Sample[] {
  return samples.filter((sample) => isAsked(entryAsked(job, sample)));
}

/** Each entry's first samples, cut short enough for a checkpoint. */
export function fewOf(job: Job, samples: readonly Sample[]): Sample[] {
  const taken = new Map<number, Set<number>>();
  return samples.flatMap((sample) => {
    const entry = entryAsked(job, sample);
    const rounds = taken.get(entry) ?? new Set();
    if (rounds.size === KEPT.rounds || rounds.has(sample.round)) return [];
    taken.set(entry, rounds.add(sample.round));
    return { ...sample, moves: sample.moves.slice(0, KEPT.moves) };
  });
}

/** Samples that differ only in the slot that they ask. */
export interface Replay extends Omit<Sample, "slot"> {
  readonly slots: number[];
}

export function replaysOf(samples: readonly Sample[]): Replay[] {
  const replays = new Map<string, Replay>();
  for (const { round, table, fresh, rotation, moves, slot } of samples) {
    const key = `${round} ${table} ${rotation} ${moves.length}`;
    if (!replays.has(key)) replays.set(key, { round, table, fresh, rotation, moves, slots: [] });
    replays.get(key)!.slots.push(slot);
  }
  return [...replays.values()];
}

/** Matches from all through a run, in bounded memory. */
export class SampledMatches {
  /** How many moves they hold. */
  moves = 0;
  private readonly matches = new RecordedMatches();
  private stride = FIRST_STRIDE;
  private thoroughEnd = 0;

  /** `isAsked` says whether an entry, in that slot, is to be asked again. */
  constructor(
    private readonly job: Job,
    private readonly isAsked: (entry: number, slot: number) => boolean,
  ) {}

  /** The matches of a task to record. Where play may end after it, those are its last ones too. */
  choose({ from, to, tables }: Task, mayBeLast: boolean): [round: number, table: number][] {
    const { terms } = this.job;
    const hands = playsPerMatch(terms, terms.dealsPerMatch) * kindOf(terms).handsPerPlay;
    this.thoroughEnd ||= from + Math.ceil(THOROUGH_HANDS / hands / Math.max(1, this.tablesOf(tables, 0).length));
    const last = mayBeLast ? to - rotationsOf(terms) : to;
    const chosen: [number, number][] = [];
    for (let round = from; round < to; round++) {
      if (round >= this.thoroughEnd && round % this.stride !== 0 && round < last) continue;
      for (const table of this.tablesOf(tables, round)) chosen.push([round, table]);
    }
    return chosen;
  }

  add(piece: RecordedMatch): void {
    if (!this.job.tables[piece.table]!.some(this.isAsked)) return;
    const most = MOST_MOVES / 8 / piece.moves.length;
    const moves = piece.moves.map((each) => each.slice(0, most));
    this.matches.add({ ...piece, moves });
    this.moves += movesIn(moves);
    if (this.moves <= MOST_MOVES) return;
    // The newest stays.
    for (const [index, match] of this.matches.all().toReversed().entries())
      if (index % 2 === 1) this.matches.delete(match);
    this.moves = movesIn(this.matches.all().flatMap((match) => match.moves));
    this.stride *= 2;
  }

  /** How many passes it takes to ask each entry about every seat and rotation. */
  get passes(): number {
    const { tables, terms } = this.job;
    const seats = tables.length > FEW_TABLES ? [] : tables.flatMap((table) => table.filter(this.isAsked));
    return rotationsOf(terms) * Math.max(1, ...seats.map((entry) => seats.filter((each) => each === entry).length));
  }

  /**
   * For each entry, one seat and rotation of each round: another one in each pass. The last round comes first, and the
   * rest so that however few are asked, they are spread over the run.
   */
  samples(pass: number, mostRounds = Infinity): Sample[] {
    const { tables, terms } = this.job;
    const byRound = new Map<number, RecordedMatch[]>();
    for (const match of this.matches.all()) byRound.set(match.round, [...(byRound.get(match.round) ?? []), match]);
    const rounds = spread([...byRound.keys()].toSorted((a, b) => b - a)).slice(0, mostRounds);
    return rounds.flatMap((round, index) => {
      const seats = new Map<number, Sample[]>();
      for (const { table, fresh, moves } of byRound.get(round)!) {
        const rotation = (moves.length - 1 + index + pass) % moves.length;
        for (const [slot, entry] of tables[table]!.entries()) {
          if (!this.isAsked(entry, slot) || moves[rotation] === "") continue;
          const sample = { round, table, fresh, rotation, slot, moves: moves[rotation]! };
          seats.set(entry, [...(seats.get(entry) ?? []), sample]);
        }
      }
      const choice = Math.floor(pass / rotationsOf(terms)) + Math.floor(index / rotationsOf(terms));
      return Array.from(seats.values(), (samples) => samples[choice % samples.length]!);
    });
  }

  /** The tables to record in a round. */
  private tablesOf(among: readonly number[], round: number): number[] {
    const { job, isAsked } = this;
    if (among.length <= FEW_TABLES) return among.filter((table) => job.tables[table]!.some(isAsked));
    const start = (round * 7919) % among.length;
    return seatingEach(job, [...among.slice(start), ...among.slice(0, start)], isAsked);
  }
}

function movesIn(moves: readonly string[]): number {
  return moves.reduce((sum, { length }) => sum + length, 0);
}

/** The first item, then the middle one, then the quarters, and so on. */
function spread<T>(items: readonly T[]): T[] {
  const order = items.slice(0, 1);
  for (let step = 2 ** Math.ceil(Math.log2(items.length)); step > 1; step /= 2)
    for (let index = step / 2; index < items.length; index += step) order.push(items[index]!);
  return order;
}
