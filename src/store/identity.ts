// What makes an experiment the one that it is. An identity is never stored: two are worked out alike, and compared.
import { resolve } from "node:path";
import { hostOf } from "../hosts/host.js";
import { BUILTIN_ROOT, type PackedBot } from "../hosts/packed.js";
import { appliesTo } from "../match/kind.js";
import type { FreezeoutTerms } from "../match/terms.js";
import type { Job } from "../pool/job.js";
import { type Described, TERMS } from "./manifest.js";
import { checksumOf, readBytes } from "./stored-json.js";

/** By the name that a message gives each thing, as JSON. */
export type Identity = Readonly<Record<string, string>>;

function asIdentity(parts: readonly [string, unknown][]): Identity {
  return Object.fromEntries(parts.map(([label, value]) => [label, JSON.stringify(value)]));
}

/** The part of an identity that is the same at every table. */
export function termsOf(config: Described["config"]): Identity {
  const terms = Object.keys(TERMS.shape) as (keyof FreezeoutTerms)[];
  return asIdentity([
    ...terms
      .filter((key) => key !== "streams" && key !== "rules" && appliesTo(config, key))
      .map((key): [string, unknown] => [key, config[key]]),
    ...Object.entries(config.rules).map(([key, value]): [string, unknown] => [`rules.${key}`, value]),
  ]);
}

/** All that the user chose and that bears on the results. The length, the limits and the config's place do not. */
export function identityOf({ config, bots }: Described): Identity {
  const { entries } = config;
  const parts: [string, unknown][] = [
    ["the list of bots", entries.map(({ name }) => name)],
    ["the tables", config.tables],
  ];
  for (const { name, paramsText, bot: index } of entries) {
    const { kind, root, main, command, sources, files, found } = bots[index]!;
    parts.push(
      [`bot "${name}": params`, JSON.parse(paramsText)],
      [`bot "${name}": how it is run`, [kind, main, command]],
    );
    for (const [file, hash] of Object.entries(root === null ? {} : { ...sources, ...found, ...files }))
      parts.push([`bot "${name}": ${file}`, hash]);
  }
  return { ...termsOf(config), ...asIdentity(parts) };
}

/** What a release of ours chose. A run keeps these to its end, whichever release resumes it. */
export function methodsOf({ config, bots }: Described): Identity {
  const builtins = bots.filter(({ root }) => root === null);
  return {
    "the version of the streams": String(config.streams),
    ...Object.fromEntries(
      builtins.map(({ main, sources, files }) => [`the built-in ${main}`, checksumOf({ ...sources, ...files })]),
    ),
  };
}

/** It takes in any run that is reused, so that the default folder is never that run's. */
export function hashOf(described: Described): string {
  const { reused } = described.config;
  return checksumOf([identityOf(described), methodsOf(described), ...(reused ? [reused.hash] : [])]);
}

/** The job with the files that its bots were seen to open in an earlier run, as the disk has them now. */
export function withFoundOf(job: Job, earlier: Described): Job {
  const bots = new Map<PackedBot, PackedBot>();
  const entries = job.entries.map((entry) => {
    const stored = earlier.bots[earlier.config.entries.find(({ name }) => name === entry.name)?.bot ?? -1];
    const { bot } = entry;
    if (!stored || bot.root === BUILTIN_ROOT) return entry;
    // A command opens all of its files by itself, listed or not.
    const names = Object.keys({ ...stored.found, ...(hostOf(bot).opensOwnFiles && stored.files) });
    const found = names.flatMap((name) => {
      const bytes = Object.hasOwn(bot.files, name) ? null : readBytes(resolve(bot.root, name));
      return bytes === null ? [] : [[name, bytes] as const];
    });
    if (!bots.has(bot)) bots.set(bot, { ...bot, found: Object.fromEntries(found), unstored: stored.unstored });
    return { ...entry, bot: bots.get(bot)! };
  });
  return { ...job, entries };
}

/** What differs between two experiments, a line for each thing. */
export function changesBetween(before: Identity, now: Identity): string[] {
  const labels = [...new Set([...Object.keys(before), ...Object.keys(now)])].filter(
    (label) => before[label] !== now[label],
  );
  const lines = labels.map((label) => {
    const [was, is] = [before[label], now[label]];
    if (was === undefined || is === undefined) return `${label} is ${was === undefined ? "new" : "gone"}`;
    return was.length > 60 || is.length > 60 ? `${label} has changed` : `${label} was ${was}, and is now ${is}`;
  });
  return lines.length > 12 ? [...lines.slice(0, 10), `and ${lines.length - 10} more`] : lines;
}
