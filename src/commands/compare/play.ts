import { mostLoss } from "../../game/rules.js";
import { playUntil, type Rule } from "../../play/driver.js";
import type { RepeatCheck } from "../../play/repeat-check.js";
import { bigBetsIn, handsInRound, type Place } from "../../play/versions.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import type { PlayOptions } from "../../pool/play-options.js";
import type { TaskName } from "../../pool/task.js";
import { nextVerdictLook, Sequence, verdictOf } from "../../stats/sequential.js";
import type { Question } from "./options.js";
import { addPartings, makePartings, type Partings } from "./partings.js";
import type { Paired } from "./task.js";
import type compareTask from "./task.js";

const COMPARE: TaskName<typeof compareTask> = "compare";

/** What has been played so far. */
export interface ComparisonTotals {
  readonly sequence: Sequence;
  readonly partings: Partings;
  /** The bot's big bets, and the baseline's. */
  readonly won: [number, number];
  /** Whether the repeat check has passed, without which there is no verdict. */
  isChecked: boolean;
}

export function makeComparisonTotals({ job }: Place): ComparisonTotals {
  const { seats, rules } = job.terms;
  return {
    sequence: new Sequence(seats, mostLoss(rules) / rules.bigBet),
    partings: makePartings(),
    won: [0, 0],
    isChecked: false,
  };
}

/**
 * Plays a dispatcher of two versions until a look gives a verdict, or its rounds run out. It throws as `Dispatcher.rounds`
 * does, and the totals then hold what was played.
 */
export async function playUntilKnown(
  dispatcher: Dispatcher,
  check: RepeatCheck,
  place: Place,
  { sequence, partings, won }: ComparisonTotals,
  question: Question,
  { onProgress }: PlayOptions,
): Promise<void> {
  const began = performance.now();
  const { rounds } = dispatcher.schedule;
  const plan = { name: COMPARE, input: place.slots, from: 0, to: rounds, nextLook: nextVerdictLook };
  const rule: Rule<Paired> = {
    add({ from, to, value }) {
      for (let round = from; round < to; round++) {
        const own = value.scores[2 * (round - from)]!;
        const other = value.scores[2 * (round - from) + 1]!;
        sequence.add(bigBetsIn(place, own - other), handsInRound(dispatcher, round));
        won[0] += bigBetsIn(place, own);
        won[1] += bigBetsIn(place, other);
      }
      addPartings(partings, value.partings);
    },
    isMet: () => verdictOf(sequence.interval, question) !== "undecided",
    hands() {
      const inTime =
        question.maxMs === null ? Infinity : (sequence.hands * question.maxMs) / (performance.now() - began);
      const expected = Math.min(question.maxHands, sequence.handsNeeded(question) ?? Infinity, inTime);
      return { played: sequence.hands, expected };
    },
  };
  await playUntil(dispatcher, plan, rule, { check, onProgress });
}
