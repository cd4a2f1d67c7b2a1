import type { Contestant } from "../match/chair.js";
import type { Match, MatchListener } from "../match/match.js";
import { rotationsOf } from "../match/terms.js";
import type { Task } from "./task.js";
import type { Workbench } from "./workbench.js";

/** Everything that was done in one match, kept to see whether it is done again. */
export interface Probe {
  readonly round: number;
  readonly table: number;
  readonly deals: number;
  /** By rotation: a character for each action, which holds the slot and the move. */
  readonly actions: readonly string[];
}

export interface Repeated {
  readonly probes: readonly Probe[];
  /** The entries that did not do as the probes say. */
  readonly differing: readonly number[];
}

const FIRST_CHARACTER = 48;

export class Recorder implements MatchListener {
  actions: string[] = [];

  onHand({ hand: { history }, slots, rotation }: Match): void {
    let text = this.actions[rotation] ?? "";
    for (let i = 0; i < history.length; i++) {
      text += String.fromCharCode(FIRST_CHARACTER + 8 * history.moveAt(i) + slots[history.seatAt(i)]!);
    }
    this.actions[rotation] = text;
  }
}

/**
 * The repeat check. Given probes with no actions, it records them, and then plays the last rotation of each again,
 * alone, with fresh instances of the bots. Given recorded ones, it plays them again whole.
 */
export default async function repeat(bench: Workbench, task: Task<readonly Probe[]>): Promise<Repeated> {
  const { terms, tables } = bench.job;
  const wanted = task.input.filter(({ table }) => task.tables.includes(table));

  const record = async (
    loaded?: Map<number, Contestant>,
    rotations: (number | undefined)[] = [undefined],
  ): Promise<Probe[]> => {
    const recorded: Probe[] = [];
    await bench.play(task, wanted.length * rotations.length, () => {
      const recorder = new Recorder();
      return {
        // Faults are for the run itself to report, in their proper order.
        match: bench.makeMatch(recorder, { ...terms, onFault: "fold" }),
        begin(index) {
          const { round, table, deals } = wanted[index % wanted.length]!;
          const only = rotations[Math.floor(index / wanted.length)];
          recorder.actions = [];
          return { ...bench.fixture(task, round, table, loaded), deals, only };
        },
        end: (index) => void (recorded[index] = { ...wanted[index % wanted.length]!, actions: recorder.actions }),
      };
    });
    return recorded;
  };

  const isNew = wanted.every(({ actions }) => actions.length === 0);
  const probes = isNew ? await record() : wanted;
  const last = rotationsOf(terms) - 1;
  const fresh = new Map<number, Contestant>();
  let again: Probe[];
  try {
    again = isNew ? await record(await bench.load(task.tables, fresh), [last]) : await record();
  } finally {
    for (const contestant of fresh.values()) contestant.close?.();
  }
  // A bot that answers in batches must play the same in company as it did alone.
  if (isNew && bench.paused) again.push(...(await record(undefined, [0, last])));
  const differing = new Set<number>();
  again.forEach(({ table, actions }, index) =>
    actions.forEach((now, rotation) => {
      const slot = firstToDiffer(probes[index % probes.length]!.actions[rotation]!, now);
      if (slot !== null) differing.add(tables[table]![slot]!);
    }),
  );
  return { probes, differing: [...differing] };
}

/** Up to the first difference everyone saw the same, so the slot that acted there is the one that changed its mind. */
function firstToDiffer(before: string, now: string): number | null {
  for (let i = 0; i < Math.min(before.length, now.length); i++) {
    if (before[i] !== now[i]) return (now.charCodeAt(i) - FIRST_CHARACTER) & 7;
  }
  return null;
}
