// The bots' bundles and data files, kept in the folder under their hashes, so that a run outlives edits to its bots.
import { readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { removeFile, writeWhole } from "../files/write.js";
import { withKeysHashed, withoutKeys } from "../hosts/credentials.js";
import { BUILTIN_ROOT, hashesOf, isBuiltIn, type PackedBot, sha256 } from "../hosts/packed.js";
import { DamagedError, names, readBytes } from "./stored-json.js";

const hashes = z.record(z.string(), z.string());

/** A packed bot, with hashes in place of contents. */
export const STORED_BOT = z.object({
  kind: z.enum(["module", "sandbox", "command", "sandboxed-command"]),
  packing: z.literal([1, 2]).default(1),
  /** Both are relative to the results folder, and `null` for a built-in bot. */
  root: z.string().nullable(),
  cwd: z.string().nullable(),
  main: z.string(),
  command: names,
  /** That of no text, if the bundle may hold a key and was left out. */
  code: z.string(),
  codeForm: z.enum(["body", "module"]).default("module"),
  sourceMap: z.string(),
  sources: hashes,
  /** One that is also in `unstored` was left out. */
  files: hashes,
  found: hashes,
  unstored: hashes,
  /** A name begins with `~` in place of the home folder, which would say who made the run. */
  surroundings: hashes.default({}).transform((stamps) => renamed(stamps, "~", homedir())),
  problem: z.string().nullable(),
});

export type StoredBot = z.infer<typeof STORED_BOT>;

const STORE = "stored-bots";
const HASH = /^[0-9a-f]{64}$/;

function renamed(stamps: Readonly<Record<string, string>>, from: string, to: string): Record<string, string> {
  const rename = (name: string): string => (name.startsWith(from + sep) ? to + name.slice(from.length) : name);
  return Object.fromEntries(Object.entries(stamps).map(([name, stamp]) => [rename(name), stamp]));
}

/** A bot without whatever may hold a key. */
function storable(bot: PackedBot): PackedBot {
  const isLeftOut = (name: string): boolean => Object.hasOwn(bot.unstored, name);
  const files = Object.entries(bot.files);
  return {
    ...bot,
    ...(Object.keys(bot.sources).some(isLeftOut) && { code: "", sourceMap: "" }),
    command: withKeysHashed(bot.command),
    files: Object.fromEntries(files.filter(([name]) => !isLeftOut(name))),
    withheld: { ...hashesOf(Object.fromEntries(files.filter(([name]) => isLeftOut(name)))), ...bot.withheld },
    problem: bot.problem && withoutKeys(bot.problem),
  };
}

export function describeBot(folder: string, whole: PackedBot): StoredBot {
  const bot = storable(whole);
  const place = (path: string): string | null =>
    isBuiltIn(bot) ? null : relative(realpathSync(folder), path).split(sep).join("/");
  return {
    kind: bot.kind,
    packing: bot.packing,
    root: place(bot.root),
    cwd: place(bot.cwd),
    main: bot.main,
    command: [...bot.command],
    code: sha256(bot.code),
    codeForm: bot.codeForm,
    sourceMap: sha256(bot.sourceMap),
    sources: bot.sources,
    files: { ...hashesOf(bot.files), ...bot.withheld },
    found: hashesOf(bot.found),
    unstored: bot.unstored,
    surroundings: renamed(bot.surroundings, homedir(), "~"),
    problem: bot.problem,
  };
}

/** Stores these bots, and removes any others that an earlier experiment left. */
export function storeBots(folder: string, bots: readonly PackedBot[]): void {
  const wanted = new Map<string, string | Uint8Array>();
  for (const bot of bots.map(storable)) {
    wanted.set(`${sha256(bot.code)}.js`, bot.code).set(`${sha256(bot.sourceMap)}.map`, bot.sourceMap);
    for (const files of [bot.files, bot.found])
      for (const [name, hash] of Object.entries(hashesOf(files))) wanted.set(`${hash}.data`, files[name]!);
  }
  for (const [name, content] of wanted) {
    const path = join(folder, STORE, name);
    const there = readBytes(path);
    if (there === null || !name.startsWith(sha256(there))) writeWhole(path, content);
  }
  for (const name of readdirSync(join(folder, STORE))) {
    if (HASH.test(name.split(".")[0]!) && !wanted.has(name)) removeFile(join(folder, STORE, name));
  }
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
  const filesOf = (files: [string, string][]): PackedBot["files"] =>
    Object.fromEntries(files.map(([name, hash]) => [name, contentOf(hash, ".data", name)]));
  return bots.map((stored) => {
    const { main, files, unstored } = stored;
    // Version 2 of the manifest kept no hash of a listed file that it left out, and said so in the reason.
    const isListed = (name: string): boolean => Object.hasOwn(files, name) || unstored[name]!.startsWith("is listed");
    return {
      ...stored,
      root: place(stored.root),
      cwd: place(stored.cwd),
      code: contentOf(stored.code, ".js", `the code of ${main}`).toString(),
      sourceMap: contentOf(stored.sourceMap, ".map", `the source map of ${main}`).toString(),
      files: filesOf(Object.entries(files).filter(([name]) => !Object.hasOwn(unstored, name))),
      withheld: Object.fromEntries(
        Object.keys(unstored)
          .filter(isListed)
          .map((name) => [name, files[name] ?? ""]),
      ),
      found: filesOf(Object.entries(stored.found)),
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
