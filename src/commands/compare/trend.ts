// The bot at each commit that changed it, on the same deals for the same number of hands.
import { InputError, Interrupted, isOutage, option } from "../../base/errors.js";
import { hashOfEntry } from "../../hosts/parts.js";
import type { Origin } from "../../play/baseline/baseline.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { bigBetsIn, playScores, playVersions, type ScoreRule } from "../../play/versions.js";
import type { JobEntry } from "../../pool/job.js";
import { addRound, criticalValue, estimate, type Samples } from "../../stats/interval.js";
import { nextVerdictLook } from "../../stats/stopping.js";
import { againstBaseline, type Challenger, isSameBot, versionsIn } from "./play.js";
import type { Trend, TrendRow } from "./result.js";

/** One version as it played. */
interface Played {
  readonly entry: JobEntry;
  /** By round, over its tables, in parts of a chip. */
  readonly scores: readonly number[];
  /** By round, at each table. */
  readonly hands: readonly number[];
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
  let complete = true;
  const last = (): Played | undefined => {
    const outcome = steps.at(-1)?.outcome;
    return typeof outcome === "string" ? undefined : outcome;
  };
  const addIfChanged = (step: Step & { readonly outcome: Played }): void => {
    const [before, { outcome }] = [last(), step];
    const isSame =
      before && hashOfEntry(outcome.entry) === hashOfEntry(before.entry) && playsAlike(outcome.scores, before);
    if (!isSame) steps.push(step);
  };

  for (const each of commits) {
    const origin: Origin = { kind: "commit", text: `git:${each.commit.slice(0, 12)}`, top, commit: each.commit };
    try {
      // Today's bot plays only once, beside the first commit that can play.
      const [outcome, own] = await againstBaseline(challenger, origin, (dispatcher) =>
        playCommit(dispatcher, challenger, today === undefined, last()),
      );
      today ??= own;
      if (outcome) addIfChanged({ ...each, outcome });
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
  const hands = today?.hands ?? [];
  const rows = rowsOf(steps, hands, 100 * bigBetsIn(challenger.seating, 1));
  return { hands: hands.reduce((sum, each) => sum + each, 0), rows, complete };
}

/** Whether a version has scored as another did, in the rounds that it has played. */
function playsAlike(scores: readonly number[], other: Played): boolean {
  return scores.every((score, round) => score === other.scores[round]);
}

/** Plays a commit's bot, and perhaps today's. It gives neither if a look shows that the commit's is the `last` one still. */
function playCommit(
  dispatcher: Dispatcher,
  { subject, seating, options }: Challenger,
  withToday: boolean,
  last: Played | undefined,
): Promise<[commit?: Played, today?: Played]> {
  return playVersions(dispatcher, options, async (check) => {
    const [own, other, hands]: [number[], number[], number[]] = [[], [], []];
    let played = 0;
    const rule: ScoreRule = {
      add(scores, weight) {
        if (withToday) own.push(scores[0]!);
        other.push(scores.at(-1)!);
        hands.push(weight);
        played += weight;
      },
      isMet: () =>
        played > 0 &&
        last !== undefined &&
        isSameBot(subject, versionsIn(dispatcher)[1], last.entry) &&
        (dispatcher.botLog.fresh.length > 0 || playsAlike(other, last)),
      hands: () => ({ played, expected: seating.job.length }),
    };
    const [versions, looks] = [withToday ? [0, 1] : [1], { nextLook: nextVerdictLook }];
    const { isMet, substitutions } = await playScores(
      dispatcher,
      seating,
      versions,
      rule,
      { ...options, check },
      looks,
    );
    if (isMet) return [];
    const [bot, baseline] = versionsIn(dispatcher);
    const commit = { entry: baseline, scores: other, hands, faults: substitutions };
    return withToday ? [commit, { entry: bot, scores: own, hands, faults: 0 }] : [commit];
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
