// Whether two entries are the same bot, whatever they are named and wherever they are kept.
import { dirname, resolve } from "node:path";
import { fileAt, nameFrom } from "../files/paths.js";
import { hostOf, isBuiltIn } from "../hosts/host.js";
import { hashesOf, inOrder, type PackedBot } from "../hosts/packed.js";
import type { JobEntry } from "../pool/job.js";
import type { Manifest } from "./manifest.js";
import { checksumOf, readBytes } from "./stored-json.js";
import { surroundingsChanged } from "./surroundings.js";

/** A bot finds its own files from here, so their paths from here stay as they are when it is moved. */
function homeOf({ root, main }: PackedBot): string {
  return resolve(root, dirname(main));
}

function fromHome(bot: PackedBot, name: string): string {
  return nameFrom(homeOf(bot), resolve(bot.root, name));
}

function byHome(bot: PackedBot, hashes: Readonly<Record<string, string>>): Record<string, string> {
  const named = Object.entries(hashes).map(
    ([name, hash]) => [name === bot.main ? "" : fromHome(bot, name), hash] as const,
  );
  return inOrder(new Map(named));
}

/** All of an entry but its data. */
function programOf({ bot, params }: JobEntry): string {
  return JSON.stringify([bot.kind, bot.command, byHome(bot, bot.sources), params]);
}

function dataOf({ bot }: JobEntry): string {
  return JSON.stringify(byHome(bot, hashesOf({ ...bot.found, ...bot.files })));
}

/** Equal for entries that are the same bot. It is `null` for one that has a part that is not stored. */
export function fingerprintOf(entry: JobEntry): string | null {
  const { unstored, problem } = entry.bot;
  return problem !== null || Object.keys(unstored).length > 0 ? null : checksumOf([programOf(entry), dataOf(entry)]);
}

/**
 * An entry with the files that an entry of an earlier run was seen to open, if it is that same bot, and otherwise `null`.
 * A file that could not be stored has to be the very same file, untouched since that run began.
 */
export function asSameBot(entry: JobEntry, earlier: JobEntry, { startedAt, writtenAt }: Manifest): JobEntry | null {
  const [{ bot }, was] = [entry, earlier.bot];
  if (bot.problem !== null || was.problem !== null || programOf(entry) !== programOf(earlier)) return null;
  if (isBuiltIn(bot)) return dataOf(entry) === dataOf(earlier) ? entry : null;
  const placeOf = (name: string): string => resolve(homeOf(bot), fromHome(was, name));
  const isUntouched = (name: string): boolean =>
    placeOf(name) === resolve(was.root, name) && (fileAt(placeOf(name))?.ctimeMs ?? Infinity) < Date.parse(startedAt);
  if (!Object.keys(was.unstored).every(isUntouched)) return null;
  const nameOf = (name: string): string => nameFrom(bot.root, placeOf(name));
  const found = Object.keys({ ...was.found, ...(hostOf(bot).opensOwnFiles && was.files) }).flatMap((name) => {
    const bytes = Object.hasOwn(bot.files, nameOf(name)) ? null : readBytes(placeOf(name));
    return bytes === null ? [] : [[nameOf(name), bytes] as const];
  });
  const same = {
    ...entry,
    bot: { ...bot, found: inOrder(new Map(found)), unstored: { ...was.unstored, ...bot.unstored } },
  };
  return dataOf(same) === dataOf(earlier) && !surroundingsChanged(same.bot, Date.parse(writtenAt) + 1) ? same : null;
}
