// A bot as data: where its code is, and what has been packed of it.
import { createHash } from "node:crypto";
import { packagePath } from "../files/paths.js";

/** Where a bot's code is. Paths are absolute. */
export type BotSource = {
  readonly sandbox: boolean;
  /** The command that has made it, in the config's folder. */
  readonly build?: readonly string[];
  /** For an entry that is a folder: that folder, which takes the place of the config's. */
  readonly folder?: string;
  /** What is wrong with that folder. The entry then has an empty command, and does not load. */
  readonly problem?: string;
} & (
  | { readonly kind: "module"; readonly path: string; readonly builtin: boolean }
  | { readonly kind: "command"; readonly command: readonly string[] }
);

/** Data that is part of a bot. */
export interface DataFile {
  /** Its key in `files`: the path as the config gives it, with forward slashes and no leading `./`. */
  readonly name: string;
  readonly path: string;
}

/** A bot's parts, and a note of its surroundings: plain data, which can be stored and sent to other machines. */
export interface PackedBot {
  readonly kind: "module" | "sandbox" | "command" | "sandboxed-command";
  /** What counts as its parts. In packing 1, no package did, and of a folder only the files that its entry names. */
  readonly packing: 1 | 2;
  /** The absolute folder that every other path here is relative to. It is no part of the bot's identity. */
  readonly root: string;
  /** The module that was bundled, or "" for a command. */
  readonly main: string;
  readonly command: readonly string[];
  /** Its bundle. Nothing maps to the first line, which is for the host to fill. */
  readonly code: string;
  /** The body of a function, or an ES module, as a sandbox takes it and as manifests before version 3 have it. */
  readonly codeForm: "body" | "module";
  readonly sourceMap: string;
  /** The hash of each file in the bundle. */
  readonly sources: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, Uint8Array>>;
  /** The hash of each listed file that may hold a key, and whose bytes are not here. */
  readonly withheld: Readonly<Record<string, string>>;
  /** Its other parts, by their paths from `root`: the rest of its folder, and the files that it names or opens. */
  readonly found: Readonly<Record<string, Uint8Array>>;
  /** What it uses and a results folder must lack, each with the reason, which follows the file's name. */
  readonly unstored: Readonly<Record<string, string>>;
  /** What it was seen to use that is no part of it, such as a hidden file or an installed package, each with a stamp. */
  readonly surroundings: Readonly<Record<string, string>>;
  /** Whether it loads from a fresh folder that has its parts and its surroundings, and nothing else of the project. */
  readonly hasPartsOnly?: boolean;
  /** The absolute folder that a module's relative paths began from when it was packed. */
  readonly cwd: string;
  /** For a bot of a commit: the work tree, and the commit's copy of it, which holds `root`. */
  readonly checkout: { readonly workTree: string; readonly copy: string } | null;
  /** Why it could not be packed, if it could not. */
  readonly problem: string | null;
}

/** In place of a stamp, for a file that the bot writes. */
export const OUTPUT = "written";

/** The stamp of a file that is not there. */
export const ABSENT = "none";

/** The `root` of the bots that ship with the package. */
export const BUILTIN_ROOT: string = packagePath("bots");

/** Whether a bot ships with the package. Any host may run one that does. */
export function isBuiltIn({ root }: Pick<PackedBot, "root">): boolean {
  return root === BUILTIN_ROOT;
}

/** Whether a source is one of the bots that ship with the package. */
export function isBuiltInSource(source: BotSource): boolean {
  return source.kind === "module" && source.builtin;
}

/** What Python is called on the PATH. On Windows, `python3` only opens the app store. */
export const PYTHON: string = process.platform === "win32" ? "python" : "python3";

/** The module among the built-in bots that holds a person's seat. */
export const PERSON = "lib/person.ts";

/** Whether a bot is kept from the machine, since its author may be trying to learn the cards. */
export function isSandboxed({ kind }: Pick<PackedBot, "kind">): boolean {
  return kind === "sandbox" || kind === "sandboxed-command";
}

/** Begins the names of the bot API's own files, in a bundle that holds them. */
export const API_NAMESPACE = "razz-arena";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

const hashes = new WeakMap<Uint8Array, string>();

export function hashesOf(files: PackedBot["files"]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(files).map(([name, bytes]) => {
      if (!hashes.has(bytes)) hashes.set(bytes, sha256(bytes));
      return [name, hashes.get(bytes)!];
    }),
  );
}

/** The same bot, to be loaded as a stranger's `reproduce` would load it. Keep the result: a thread compiles each once. */
export function withPartsOnly(bot: PackedBot): PackedBot {
  return { ...bot, hasPartsOnly: true };
}

/** Files are read and reported in any order, and what is stored must not show it. */
export function inOrder<T>(byName: ReadonlyMap<string, T>): Record<string, T> {
  return Object.fromEntries([...byName].toSorted(([a], [b]) => (a < b ? -1 : 1)));
}
