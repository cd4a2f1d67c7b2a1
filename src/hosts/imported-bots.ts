// Bundles the built-in bots that a module imports as `razz-arena/bots/NAME`, strategies and all. They come from this
// installation, whatever is installed beside the module, and go by names that say nothing of this machine.
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Plugin } from "esbuild";
import { packagePath } from "../files/package.js";
import { API_NAMESPACE, BUILTIN_ROOT } from "./packed.js";

const BUILT = packagePath("dist");

export function importedBots(): Plugin {
  return {
    name: "imported-bots",
    setup(bundler) {
      bundler.onResolve({ filter: /^razz-arena\/bots\b/ }, ({ path }) => {
        const name = /^razz-arena\/(bots\/[a-z]+)$/.exec(path)?.[1];
        if (name && existsSync(join(BUILT, `${name}.js`))) return { namespace: API_NAMESPACE, path: `${name}.js` };
        return { errors: [{ text: `"${path}" is no built-in bot. Name one as in "razz-arena/bots/tight"` }] };
      });
      bundler.onResolve({ filter: /^\./, namespace: API_NAMESPACE }, ({ path, importer }) =>
        importer.startsWith("bots/") ? { namespace: API_NAMESPACE, path: posix.join("bots", path) } : null,
      );
      bundler.onLoad({ filter: /^bots\/[\w.-]+$/, namespace: API_NAMESPACE }, ({ path }) =>
        path.endsWith(".bin.js")
          ? { contents: readFileSync(join(BUILTIN_ROOT, "strategies", posix.basename(path, ".js"))), loader: "binary" }
          : { contents: readFileSync(join(BUILT, path)) },
      );
    },
  };
}
