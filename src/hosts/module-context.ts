// What a bundle needs in order to behave like the files that it was made from.
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as api from "../bot-api.js";

export interface ModuleContext {
  /** The `import.meta` of one of the bot's files. */
  file(name: string): { url: string; filename: string; dirname: string; resolve(specifier: string): string };
  readonly require: (specifier: string) => unknown;
}

export function contextOf(root: string, main: string): ModuleContext {
  const require = createRequire(resolve(root, main));
  return {
    file(name) {
      const filename = resolve(root, name);
      const url = pathToFileURL(filename).href;
      const locate = (specifier: string): URL =>
        /^[./]|:/.test(specifier) ? new URL(specifier, url) : pathToFileURL(require.resolve(specifier));
      return { url, filename, dirname: dirname(filename), resolve: (specifier) => locate(specifier).href };
    },
    require: Object.assign(
      (specifier: string): unknown => (specifier === "razz-arena" ? api : require(specifier)),
      require,
    ),
  };
}
