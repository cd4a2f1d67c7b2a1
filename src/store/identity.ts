// What makes an experiment the one that it is. An identity is never stored: two are worked out alike, and compared.
import type { JsonObject } from "../base/json.js";
import { changesBetween, partsOf, withOpenedOf } from "../hosts/parts.js";
import { appliesTo } from "../match/kind.js";
import { type Job, withBots } from "../pool/job.js";
import { type Described, describeJob, TERMS } from "./manifest.js";
import { checksumOf } from "./stored-json.js";

/** By the name that a message gives each thing, as JSON. */
export type Identity = Readonly<Record<string, string>>;

/** The part of an identity that is the same at every table. */
export function termsOf(config: Described["config"]): Identity {
  const { streams: _, rules, ...terms } = TERMS.parse(config);
  const own = Object.entries(terms).filter(([key]) => appliesTo(config, key as keyof typeof terms));
  const settings = Object.entries(rules).map(([key, value]) => [`rules.${key}`, value] as const);
  return Object.fromEntries([...own, ...settings].map(([label, value]) => [label, JSON.stringify(value)]));
}

/**
 * All that the user chose and that bears on the results. The length, the limits and the config's place do not. The
 * stamps of files that were not stored may hold their times, so they count only for runs that are `onOneMachine`.
 */
export function identityOf({ config, bots }: Described, onOneMachine = false): Identity {
  const { entries } = config;
  const parts = entries.flatMap(({ name, paramsText, version, bot: index }) => {
    const bot = { ...bots[index]!, ...(!onOneMachine && { surroundings: {} }) };
    // The files of a built-in bot are among the methods.
    const own = bot.root === null ? { ...bot, command: [bot.main], sources: {}, files: {} } : bot;
    const labelled = partsOf({ bot: own, params: JSON.parse(paramsText) as JsonObject, version });
    return Object.entries(labelled).map(([label, value]) => [`bot "${name}": ${label}`, value] as const);
  });
  const names = JSON.stringify(entries.map(({ name }) => name));
  const seated = { "the list of bots": names, "the tables": JSON.stringify(config.tables) };
  return { ...termsOf(config), ...seated, ...Object.fromEntries(parts) };
}

/** What a release of ours chose. A run keeps these to its end, whichever release resumes it. */
export function methodsOf({ config, bots }: Described): Identity {
  const methods: Record<string, string> = { "the version of the streams": String(config.streams) };
  for (const { root, main, sources, files } of bots)
    if (root === null) methods[`the built-in ${main}`] = checksumOf({ ...sources, ...files });
  return methods;
}

/** It takes in any run that is reused, so that the default folder is never that run's. */
export function hashOf(job: Job): string {
  const described = describeJob(job);
  return checksumOf([identityOf(described, true), methodsOf(described), ...(job.reused ? [job.reused.hash] : [])]);
}

/** The job with the files that its bots were seen to open in an earlier run, as the disk has them now. */
export function withFoundOf(job: Job, earlier: Described): Job {
  const bots = new Map(earlier.config.entries.map(({ name, bot }) => [name, earlier.bots[bot]]));
  return withBots(job, (bot, entry) => {
    const stored = bots.get(job.entries[entry]!.name);
    return stored && withOpenedOf(bot, { ...stored, root: bot.root });
  });
}

/** How a job's experiment differs from that of an earlier run. */
export function changesFrom(earlier: Described, job: Job): string[] {
  return changesBetween(identityOf(earlier, true), identityOf(describeJob(withFoundOf(job, earlier)), true));
}
