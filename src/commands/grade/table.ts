// What a grade is asked for, and the experiment that it plays: one table, with the bot in one seat and the opponent in all the others.
import { InputError, option } from "../../base/errors.js";
import { parseCount } from "../../base/quantities.js";
import { listOf } from "../../base/spelling.js";
import type { Config } from "../../experiment/config.js";
import { takeName } from "../../experiment/entries.js";
import { type Entry, entryNamed, type Experiment } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { mostLoss, ruleProblems } from "../../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../../game/seats.js";
import { isFreezeout, type Terms } from "../../match/terms.js";
import { type PlayOptions, type RunStart, warn } from "../../pool/play-options.js";

/** Which bot `grade` plays, against whom, and for how long. */
export interface GradeOptions extends PlayOptions {
  /** The name of the entry to grade. Default: the only one that is not built in. */
  readonly bot?: string | undefined;
  /** The known opponent: an entry's name, or a bot's path. Default: `builtin:cfr`, or `builtin:blueprint` above two seats. */
  readonly against?: string | undefined;
  /** The size of the table, where the opponent has every other seat. Default: 2. */
  readonly seats?: number | string | undefined;
  /** Default: 1,000; with `precision`, it is the ceiling, and 20,000 by default. */
  readonly hands?: number | string | undefined;
  /** Stops once the interval is within this many bb100 either way. */
  readonly precision?: number | string | undefined;
  /** How much is imagined for each decision: 1,000 by default. */
  readonly effort?: number | string | undefined;
  /** The results folder, or `true` for `results/BOT-graded-XXXXXXXX`. Without it, the library keeps nothing. */
  readonly out?: string | boolean | undefined;
  /** Overwrites whatever the folder holds. */
  readonly force?: boolean | undefined;
  /** Goes on with the folder's run, without asking the bot again. With more hands, it extends a finished one. */
  readonly resume?: boolean | undefined;
  /** Called once the bots have loaded, before the first hand. */
  readonly onStart?: ((start: RunStart) => void) | undefined;
}

/** The built-in bots that can be the opponent, at a table that they accept. */
const KNOWN = ["cfr", "blueprint", "tight", "loose", "call", "raise", "random"].map((name) => `builtin:${name}`);

/** `why` follows the opponent's name. */
export function notKnown(name: string, why: string): InputError {
  return new InputError([
    `bot "${name}" cannot be the opponent: it ${why}.`,
    `Give ${option("against")} one of ${listOf(KNOWN, "or")}; or a module of your own that answers at once, from the view alone, and mixes with weights`,
  ]);
}

function opponentIn(experiment: Experiment, against: string): Entry {
  const listed = experiment.entries.find(({ name }) => name === against);
  if (listed) return listed;
  const names = listOf(
    experiment.entries.map(({ name }) => name),
    "and",
  );
  if (!/[:./\\]/.test(against)) {
    throw new InputError(
      `${option("against", against)}: the config has no bot of that name. It has ${names}. A built-in bot is named as in builtin:tight`,
    );
  }
  const { entries } = loadExperiment({ bots: [against] }, { mayBeAlone: true, place: option("against") });
  if (entries.length > 1) throw new InputError(`${option("against", against)} matches several bots. Name one`);
  return entries[0]!;
}

export function gradedExperiment(config: string | Config, options: GradeOptions, length: number): Experiment {
  const experiment = loadExperiment(config, { seed: options.seed, mayBeAlone: true });
  const bot = entryNamed(experiment, options.bot);
  const seats = parseCount(options.seats ?? MIN_SEATS, option("seats"));
  if (seats < MIN_SEATS || seats > MAX_SEATS)
    throw new InputError(`${option("seats")} must be from ${MIN_SEATS} to ${MAX_SEATS}, not ${seats}`);
  const opponent = opponentIn(experiment, options.against ?? (seats === 2 ? "builtin:cfr" : "builtin:blueprint"));
  const { rules, start } = experiment.terms;
  const problems = ruleProblems(rules, seats).map(({ message }) => `grade plays with ${seats} seats, but ${message}`);
  if (start.length > 0) problems.push('grade deals whole hands, and takes every card as random. Remove "start"');
  if (length * seats * mostLoss(rules) > Number.MAX_SAFE_INTEGER)
    problems.push(`${option("hands")} is too many for chips to stay exact at these stakes`);
  if (problems.length > 0) throw new InputError(problems);

  if (isFreezeout(experiment.terms))
    warn(options, "A grade plays no tournaments: every hand starts from the full stacks, at the first level's stakes.");

  // A fault that play went on from would be graded as a choice.
  const terms: Terms = {
    ...experiment.terms,
    format: "gauntlet",
    seats,
    duplicate: false,
    estimator: "plain",
    onFault: "stop",
  };
  return {
    ...experiment,
    name: takeName(`${bot.name}-graded`, new Set()),
    terms,
    length,
    sample: null,
    record: true,
    entries: [
      // That spares it the repeat check, and keeps each hand as soon as it is played.
      { ...bot, repeatable: false },
      { ...opponent, name: takeName(opponent.name, new Set([bot.name])), concurrency: null },
    ],
  };
}
