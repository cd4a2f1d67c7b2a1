import { createHash } from "node:crypto";
import { packagePath } from "../files/package.js";

/** A bot with all that it needs but its npm packages: plain data, which can be stored and sent to other machines. */
export interface PackedBot {
  readonly kind: "module" | "sandbox" | "command" | "sandboxed-command";
  /** The absolute folder that every other path here is relative to. It is no part of the bot's identity. */
  readonly root: string;
  /** The module that was bundled, or "" for a command. */
  readonly main: string;
  readonly command: readonly string[];
  /** Its own files as one ES module, whose first line is left empty for the host to fill. */
  readonly code: string;
  readonly sourceMap: string;
  /** The hash of each of its own source files. */
  readonly sources: Readonly<Record<string, string>>;
  readonly files: Readonly<Record<string, Uint8Array>>;
  /** The project's files that it was seen to open by itself, by their paths from `root`. */
  readonly found: Readonly<Record<string, Uint8Array>>;
  /** Those that it opened and that cannot be stored, each with the reason, which follows the file's name. */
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

/** The `root` of the bots that ship with the package. */
export const BUILTIN_ROOT: string = packagePath("bots");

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

/**
 * A bundle imports a package by a token that says who asked for what, and no more. Each host puts the package's real
 * place there as it loads the bundle, so the bundle holds nothing of the machine that made it.
 */
export function packageToken(specifier: string, importer: string): string {
  return `razz-package:${encodeURIComponent(specifier)}:${encodeURIComponent(importer)}`;
}

/** What a {@link packageToken} says, or `null` for any other specifier. */
export function packageOf(token: string): { specifier: string; importer: string } | null {
  const [, specifier, importer] = /^razz-package:([^:]+):([^:]+)$/.exec(token)?.map(decodeURIComponent) ?? [];
  return specifier && importer ? { specifier, importer } : null;
}
