// The bots' bundles and data files, kept in the folder under their hashes, so that a run outlives edits to its bots.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import * as z from "zod";
import { nameFrom, namesIn } from "../files/paths.js";
import { removeFile, writeWhole } from "../files/write.js";
import { withKeysHashed, withoutKeys } from "../hosts/credentials.js";
import { BUILTIN_ROOT, hashesOf, isBuiltIn, type PackedBot, sha256 } from "../hosts/packed.js";
import { DamagedError, names, readBytes, texts } from "./stored-json.js";

/** A packed bot, with hashes in place of contents. */
export const STORED_BOT = z.object({
  kind: z.enum(["module", "sandbox", "command", "sandboxed-command"]),
  packing: z.literal([1, 2]).default(1),
  /** Both are relative to the results folder, and `null` for a built-in bot. */
  root: z.string().nullable(),
  cwd: z.string().nullish(),
  main: z.string(),
  command: names,
  /** That of no text, if the bundle may hold a key and was left out. */
  code: z.string(),
  codeForm: z.enum(["body", "module"]).default("module"),
  sourceMap: z.string(),
  sources: texts,
  /** One that is also in `unstored` was left out. */
  files: texts,
  found: texts.default({}),
  unstored: texts.default({}),
  /** A name begins with `~` in place of the home folder, which would say who made the run. */
  surroundings: texts.default({}).transform((stamps) => renamed(stamps, "~", homedir())),
  problem: z.string().nullable(),
});

type StoredBot = z.infer<typeof STORED_BOT>;

const STORE = "stored-bots";
const HASH = /^[0-9a-f]{64}$/;

function renamed(stamps: Readonly<Record<string, string>>, from: string, to: string): Record<string, string> {
  const rename = (name: string): string => (name.startsWith(from + sep) ? to + name.slice(from.length) : name);
  return Object.fromEntries(Object.entries(stamps).map(([name, stamp]) => [rename(name), stamp]));
}

/** Those of a bot's listed files that may be stored. */
function storable<T>({ unstored }: Pick<PackedBot, "unstored">, byName: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(byName).filter(([name]) => !Object.hasOwn(unstored, name)));
}

/** A bot's bundle, unless that may hold a key. */
function bundleOf(bot: PackedBot): Pick<PackedBot, "code" | "sourceMap"> {
  return Object.keys(bot.sources).some((name) => Object.hasOwn(bot.unstored, name)) ? { code: "", sourceMap: "" } : bot;
}

export function describeBot(folder: string, bot: PackedBot): StoredBot {
  const place = (path: string): string | null => (isBuiltIn(bot) ? null : nameFrom(realpathSync(folder), path));
  const described = STORED_BOT.parse({
    ...bot,
    root: place(bot.root),
    cwd: place(bot.cwd),
    command: withKeysHashed(bot.command),
    code: sha256(bundleOf(bot).code),
    sourceMap: sha256(bundleOf(bot).sourceMap),
    files: { ...hashesOf(bot.files), ...bot.withheld },
    found: hashesOf(bot.found),
    problem: bot.problem && withoutKeys(bot.problem),
  });
  return { ...described, surroundings: renamed(bot.surroundings, homedir(), "~") };
}

/** Stores these bots, and removes any others that an earlier experiment left. */
export function storeBots(folder: string, bots: Iterable<PackedBot>): void {
  const wanted = new Map<string, string | Uint8Array>();
  for (const bot of bots) {
    const { code, sourceMap } = bundleOf(bot);
    wanted.set(`${sha256(code)}.js`, code).set(`${sha256(sourceMap)}.map`, sourceMap);
    for (const files of [storable(bot, bot.files), bot.found])
      for (const [name, hash] of Object.entries(hashesOf(files))) wanted.set(`${hash}.data`, files[name]!);
  }
  for (const [name, content] of wanted) {
    const there = readBytes(join(folder, STORE, name));
    if (there === null || !name.startsWith(sha256(there))) writeWhole(join(folder, STORE, name), content);
  }
  for (const name of namesIn(join(folder, STORE)))
    if (HASH.test(name.split(".")[0]!) && !wanted.has(name)) removeFile(join(folder, STORE, name));
}

/** Reads bots back, and checks each part against its hash. A part that several have is read once. */
export function restoreBots(folder: string, bots: readonly StoredBot[]): PackedBot[] {
  const contents = new Map<string, Buffer>();
  const contentOf = (hash: string, ending: string, what: string): Buffer => {
    const path = join(folder, STORE, hash + ending);
    if (!contents.has(path)) contents.set(path, readPart(path, hash, what));
    return contents.get(path)!;
  };
  const place = (path: string | null): string => (path === null ? BUILTIN_ROOT : resolve(realpathSync(folder), path));
  const filesOf = (hashes: StoredBot["files"]): PackedBot["files"] =>
    Object.fromEntries(Object.entries(hashes).map(([name, hash]) => [name, contentOf(hash, ".data", name)]));
  return bots.map((stored) => {
    const { main, files, unstored } = stored;
    // Version 2 of the manifest kept no hash of a listed file that it left out, and said so in the reason.
    const listed = Object.keys(unstored).filter(
      (it) => Object.hasOwn(files, it) || unstored[it]!.startsWith("is listed"),
    );
    return {
      ...stored,
      root: place(stored.root),
      cwd: place(stored.cwd ?? stored.root),
      code: contentOf(stored.code, ".js", `the code of ${main}`).toString(),
      sourceMap: contentOf(stored.sourceMap, ".map", `the source map of ${main}`).toString(),
      files: filesOf(storable(stored, files)),
      withheld: Object.fromEntries(listed.map((name) => [name, files[name] ?? ""])),
      found: filesOf(stored.found),
      checkout: null,
    };
  });
}

function readPart(path: string, hash: string, what: string): Buffer {
  const content = HASH.test(hash) ? readBytes(path) : null;
  if (content === null) throw new DamagedError(`${path}, which holds ${what}, is missing`);
  if (sha256(content) === hash) return content;
  // Git on Windows changes the line ends of whatever it takes for text.
  const unchanged = Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
  if (sha256(unchanged) === hash) return unchanged;
  throw new DamagedError(`${path}, which holds ${what}, has been changed: its hash is wrong`);
}
