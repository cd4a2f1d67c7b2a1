// The bot at each commit that changed it, on the same deals for the same number of hands.
import { InputError, Interrupted, isOutage, option } from "../../base/errors.js";
import { hashOfEntry } from "../../hosts/parts.js";
import { hasOwnProgram, repositoryFor } from "../../play/baseline/baseline.js";
import { type ScoreRule, type Versions, withVersions } from "../../play/versions.js";
import { addRound, type Estimate, estimate, type Sample } from "../../stats/interval.js";
import { nextVerdictLook } from "../../stats/stopping.js";
import { againstBaseline, type Challenger } from "./play.js";
import type { Trend, TrendRow } from "./result.js";

/** A row before its figures. Unless it has a `problem`, it has a bot's hash, and that bot's score in each round. */
type Step = Pick<TrendRow, "commit" | "subject" | "faults" | "problem"> & { hash?: string; scores?: number[] };

/** `challenger`'s length is the trend's. If its signal aborts, the trend has the commits that were played by then. */
export async function playTrend(
  challenger: Challenger,
  commits: readonly Pick<TrendRow, "commit" | "subject">[],
): Promise<Trend> {
  const { seating, options } = challenger;
  const { job, entry, bigBet } = seating;
  const [top, isKnownByHash] = [repositoryFor(challenger.subject), hasOwnProgram(challenger.subject)];
  const steps: Step[] = [];
  /** By round, at each table. */
  const weights: number[] = [];

  /** Plays the last of some versions. It gives nothing if that is the bot of the step before, and stops once that shows. */
  const play = (versions: Versions): Promise<Omit<Step, "commit" | "subject"> | null> =>
    versions.checked(async () => {
      const [version, last] = [versions.entries.length - 1, steps.at(-1)];
      const scores: number[] = [];
      let [played, faults] = [0, 0];
      const hashNow = (): string => hashOfEntry(versions.entries[version]!);
      const isUnchanged = (): boolean =>
        hashNow() === last?.hash &&
        ((isKnownByHash && versions.hasFreshCards) || scores.every((score, round) => score === last.scores![round]));
      const rule: ScoreRule = {
        addRound(hands, scoreOf) {
          played += weights[scores.length] = hands;
          scores.push(scoreOf(version));
        },
        add: ({ substitutions }) => (faults += substitutions),
        isMet: () => isKnownByHash && played > 0 && isUnchanged(),
        hands: () => ({ played, expected: job.length }),
      };
      await versions.play("versions", [version], rule, { nextLook: nextVerdictLook });
      return isUnchanged() ? null : { hash: hashNow(), scores, faults, problem: null };
    });
  const trendSoFar = (complete: boolean): Trend => {
    const hands = steps.some(({ scores }) => scores) ? weights.reduce((sum, each) => sum + each) : 0;
    return { hands, rows: rowsOf(steps, weights, 100 / bigBet), complete };
  };

  for (const { commit, subject } of [...commits, { commit: null, subject: "the work tree" }]) {
    const text = `git:${commit?.slice(0, 12)}`;
    try {
      const step = await (commit === null
        ? withVersions(seating, [job.entries[entry]!], options, play)
        : againstBaseline(challenger, { kind: "commit", text, top, commit }, play));
      if (step) steps.push({ commit, subject, ...step });
    } catch (error) {
      if (error instanceof Interrupted) return trendSoFar(false);
      if (isOutage(error) || !(error instanceof InputError)) throw error;
      steps.push({
        commit,
        subject,
        faults: 0,
        problem: error.message.replaceAll(`${option("baseline", text)}: `, ""),
      });
    }
  }
  return trendSoFar(true);
}

function rowsOf(steps: readonly Step[], weights: readonly number[], scale: number): TrendRow[] {
  const estimateOf = (scores: readonly number[], less?: readonly number[], chance?: number): Estimate => {
    const samples: Sample[] = [];
    scores.forEach((score, round) => addRound(samples, weights[round]!, score - (less?.[round] ?? 0)));
    return estimate(samples, scale, chance);
  };
  // Bonferroni's correction, so that among many commits none is marked by chance.
  const chance = 0.05 / (steps.filter(({ scores }) => scores).length - 1);
  return steps.map(({ commit, subject, scores, faults, problem }, at) => {
    const earlier = steps.slice(0, at).findLast((step) => step.scores)?.scores;
    const { mean: bb100 = null, ci95 = null } = scores ? estimateOf(scores) : {};
    const { mean: step = null, ci95: stepCi95 = null } = scores && earlier ? estimateOf(scores, earlier, chance) : {};
    return {
      commit,
      subject,
      bb100,
      ci95,
      step,
      stepCi95,
      fell: stepCi95 !== null && stepCi95[1] < 0,
      faults,
      problem,
    };
  });
}
