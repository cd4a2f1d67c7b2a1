/** Where a bot's code is. Paths are absolute. */
export type BotSource =
  | { readonly kind: "module"; readonly path: string; readonly builtin: boolean; readonly sandbox: boolean }
  | { readonly kind: "command"; readonly command: readonly string[] };

/** Data that is part of a bot. */
export interface DataFile {
  /** Its key in `files`: the path as the config gives it, with forward slashes and no leading `./`. */
  readonly name: string;
  readonly path: string;
}
