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

/** Whether a source is one of the bots that ship with the package. */
export function isBuiltInSource(source: BotSource): boolean {
  return source.kind === "module" && source.builtin;
}

/** What Python is called on the PATH. On Windows, `python3` only opens the app store. */
export const PYTHON: string = process.platform === "win32" ? "python" : "python3";

/** The module among the built-in bots that holds a person's seat. */
export const PERSON = "lib/person.ts";
