// The bot at each commit that changed it, on the same deals for the same number of hands.
import { InputError, isOutage } from "../../base/errors.js";
import { option } from "../../base/options.js";
import { hashOfEntry } from "../../hosts/parts.js";
import type { Origin } from "../../play/baseline/baseline.js";
import type { Dispatcher } from "../../play/dispatcher.js";
import { bigBetsIn, handsInRound, playVersions } from "../../play/versions.js";
import { Interrupted } from "../../pool/errors.js";
import type { JobEntry } from "../../pool/job.js";
import { addRound, criticalValue, estimate, type Samples } from "../../stats/interval.js";
import { againstBaseline, type Challenger, isSameBot, versionsIn } from "./play.js";
import type { Trend, TrendRow } from "./result.js";
import { playPairs } from "./tally.js";

/** One version as it played. */
interface Played {
  readonly entry: JobEntry;
  /** By round, over its tables, in parts of a chip. */
  readonly scores: number[];
}

type Step = Pick<TrendRow, "commit" | "subject"> & { readonly outcome: Played | string };

/** `challenger`'s length is the trend's. If its signal aborts, the trend has the commits that were played by then. */
export async function playTrend(
  challenger: Challenger,
  top: string,
  commits: readonly { commit: string; subject: string }[],
): Promise<Trend> {
  const { subject, seating, options } = challenger;
  const steps: Step[] = [];
  /** By round. */
  const hands: number[] = [];
  let last: Played | undefined;
  let today: Played | undefined;
  let complete = true;

  const playsAsLast = ({ scores }: Played): boolean => scores.every((score, round) => score === last!.scores[round]);
  const isUnchanged = (version: Played, dispatcher: Dispatcher): boolean =>
    last !== undefined &&
    isSameBot(subject, version.entry, last.entry) &&
    (dispatcher.botLog.fresh.length > 0 || playsAsLast(version));
  const add = (step: Step): void => {
    const { outcome } = step;
    if (typeof outcome === "string") return void steps.push(step);
    // After a commit that could not play, the one that mends it gets a row.
    const isSame =
      last &&
      steps.at(-1)!.outcome === last &&
      hashOfEntry(outcome.entry) === hashOfEntry(last.entry) &&
      playsAsLast(outcome);
    if (!isSame) steps.push({ ...step, outcome: (last = outcome) });
  };

  /** It gives `null` as soon as a look shows that the commit did not change the bot. */
  const play = (dispatcher: Dispatcher): Promise<Played[] | null> =>
    playVersions(dispatcher, options, async (check) => {
      const scores: number[][] = [[], []];
      const versions = (): Played[] => versionsIn(dispatcher).map((entry, at) => ({ entry, scores: scores[at]! }));
      let played = 0;
      const isCutShort = await playPairs(
        dispatcher,
        seating,
        { ...options, check },
        {
          add({ from, to, value }) {
            for (let round = from; round < to; round++) played += hands[round] = handsInRound(dispatcher, round);
            value.scores.forEach((score, at) => {
              const [own, round] = [scores[at % 2]!, from + Math.floor(at / 2 / seating.slots.length)];
              own[round] = (own[round] ?? 0) + score;
            });
          },
          isMet: () => played > 0 && isUnchanged(versions()[1]!, dispatcher),
          hands: () => ({ played, expected: seating.job.length }),
        },
      );
      return isCutShort ? null : versions();
    });

  for (const each of commits) {
    const origin: Origin = { kind: "commit", text: `git:${each.commit.slice(0, 12)}`, top, commit: each.commit };
    try {
      const versions = await againstBaseline(challenger, origin, play);
      today ??= versions?.[0];
      if (versions) add({ ...each, outcome: versions[1]! });
    } catch (error) {
      if (error instanceof Interrupted) {
        complete = false;
        break;
      }
      if (isOutage(error) || !(error instanceof InputError)) throw error;
      add({ ...each, outcome: error.message.replaceAll(`${option("baseline", origin.text)}: `, "") });
    }
  }
  if (complete && today) add({ commit: null, subject: "the work tree", outcome: today });
  return {
    hands: hands.reduce((sum, each) => sum + each, 0),
    rows: rowsOf(steps, hands, 100 * bigBetsIn(seating, 1)),
    complete,
  };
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
    const row = { commit, subject, bb100: null, ci95: null, step: null, stepCi95: null, fell: false, problem: null };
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
