// The bot at each commit that changed it, on the same deals for the same number of hands.
import { InputError, Interrupted, isOutage, option } from "../../base/errors.js";
import { hashOfEntry } from "../../hosts/parts.js";
import type { Origin } from "../../play/baseline/baseline.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import type { Rule } from "../../play/driver.js";
import { bigBetsIn, handsInRound, playVersions } from "../../play/versions.js";
import type { JobEntry } from "../../pool/job.js";
import { addRound, criticalValue, estimate, type Samples } from "../../stats/interval.js";
import { againstBaseline, type Challenger, isSameBot, versionsIn } from "./play.js";
import type { Trend, TrendRow } from "./result.js";
import { playPairs } from "./tally.js";
import type { Paired } from "./task.js";

/** One version as it played. */
interface Played {
  readonly entry: JobEntry;
  /** By round, over its tables, in parts of a chip. */
  readonly scores: readonly number[];
  readonly faults: number;
}

type Step = Pick<TrendRow, "commit" | "subject"> & { readonly outcome: Played | string };

/** `challenger`'s length is the trend's. If its signal aborts, the trend has the commits that were played by then. */
export async function playTrend(
  challenger: Challenger,
  top: string,
  commits: readonly { commit: string; subject: string }[],
): Promise<Trend> {
  const steps: Step[] = [];
  let today: Played | undefined;
  let hands: readonly number[] = [];
  let complete = true;
  const last = (): Played | undefined => {
    const outcome = steps.at(-1)?.outcome;
    return typeof outcome === "string" ? undefined : outcome;
  };
  const addIfChanged = (step: Step & { readonly outcome: Played }): void => {
    const [before, { outcome }] = [last(), step];
    const isSame = before && hashOfEntry(outcome.entry) === hashOfEntry(before.entry) && playsAlike(outcome, before);
    if (!isSame) steps.push(step);
  };

  for (const each of commits) {
    const origin: Origin = { kind: "commit", text: `git:${each.commit.slice(0, 12)}`, top, commit: each.commit };
    try {
      const played = await againstBaseline(challenger, origin, (dispatcher) =>
        playCommit(dispatcher, challenger, last()),
      );
      if (played === null) continue;
      ({ today, hands } = played);
      addIfChanged({ ...each, outcome: played.commit });
    } catch (error) {
      if (error instanceof Interrupted) {
        complete = false;
        break;
      }
      if (isOutage(error) || !(error instanceof InputError)) throw error;
      steps.push({ ...each, outcome: error.message.replaceAll(`${option("baseline", origin.text)}: `, "") });
    }
  }
  if (complete && today) addIfChanged({ commit: null, subject: "the work tree", outcome: today });
  const rows = rowsOf(steps, hands, 100 * bigBetsIn(challenger.seating, 1));
  return { hands: hands.reduce((sum, each) => sum + each, 0), rows, complete };
}

/** Whether a version has scored as another did, in the rounds that it has played. */
function playsAlike({ scores }: Played, other: Played): boolean {
  return scores.every((score, round) => score === other.scores[round]);
}

/** Plays today's bot and a commit's, with the `hands` of each round. It gives `null` as soon as a look shows that the commit's is the `last` one still. */
function playCommit(
  dispatcher: Dispatcher,
  { subject, seating, options }: Challenger,
  last: Played | undefined,
): Promise<{ today: Played; commit: Played; hands: number[] } | null> {
  return playVersions(dispatcher, options, async (check) => {
    const [own, other, hands]: [number[], number[], number[]] = [[], [], []];
    let [faults, played] = [0, 0];
    const commit = (): Played => ({ entry: versionsIn(dispatcher)[1], scores: other, faults });
    const rule: Rule<Paired> = {
      add({ from, to, value: { scores, substitutions } }) {
        for (let round = from, at = 0; round < to; round++) {
          hands[round] = handsInRound(dispatcher, round);
          played += hands[round]!;
          own[round] = other[round] = 0;
          for (let table = 0; table < seating.slots.length; table++) {
            own[round]! += scores[at++]!;
            other[round]! += scores[at++]!;
          }
        }
        faults += substitutions;
      },
      isMet: () =>
        played > 0 &&
        last !== undefined &&
        isSameBot(subject, commit().entry, last.entry) &&
        (dispatcher.botLog.fresh.length > 0 || playsAlike(commit(), last)),
      hands: () => ({ played, expected: seating.job.length }),
    };
    if (await playPairs(dispatcher, seating, { ...options, check }, rule)) return null;
    return { today: { entry: versionsIn(dispatcher)[0], scores: own, faults: 0 }, commit: commit(), hands };
  });
}

function rowsOf(steps: readonly Step[], hands: readonly number[], scale: number): TrendRow[] {
  const estimateOf = (scoreOf: (round: number) => number): ReturnType<typeof estimate> => {
    const samples: Samples = new Map();
    hands.forEach((weight, round) => addRound(samples, weight, scoreOf(round)));
    return estimate([...samples.values()], scale);
  };
  // Bonferroni's correction, so that among many commits none is marked by chance.
  const count = steps.filter(({ outcome }) => typeof outcome !== "string").length - 1;
  let before: Played | undefined;
  return steps.map(({ commit, subject, outcome }) => {
    const row = {
      commit,
      subject,
      bb100: null,
      ci95: null,
      step: null,
      stepCi95: null,
      fell: false,
      faults: typeof outcome === "string" ? 0 : outcome.faults,
      problem: null,
    };
    if (typeof outcome === "string") return { ...row, problem: outcome };
    const { scores } = outcome;
    const { mean: bb100, ci95 } = estimateOf((round) => scores[round]!);
    const earlier = before?.scores;
    before = outcome;
    if (!earlier) return { ...row, bb100, ci95 };
    const { mean: step, stderr } = estimateOf((round) => scores[round]! - earlier[round]!);
    if (stderr === null) return { ...row, bb100, ci95, step };
    const half = criticalValue(hands.length, 0.05 / count) * stderr;
    return { ...row, bb100, ci95, step, stepCi95: [step - half, step + half], fell: step + half < 0 };
  });
}
