// How a sandboxed bot is bundled: whole, with the bot API and its packages, and from nothing outside its own folder.
import { readFileSync, realpathSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import type { BuildOptions, Plugin } from "esbuild";
import { isWithin, packagePath } from "../../files/paths.js";
import { API_NAMESPACE } from "../packed.js";

/** The build puts a copy of the API here, with a file for each module. */
const API_FOLDER = packagePath("dist/sandbox-api");
const MAX_SOURCE_BYTES = 16 * 2 ** 20;

/** What to bundle a module of this folder with. */
export function confinedTo(folder: string): Pick<BuildOptions, "platform" | "mainFields" | "define" | "plugins"> {
  return {
    platform: "neutral",
    mainFields: ["module", "main"],
    define: { "import.meta": "{}", __dirname: "undefined", __filename: "undefined" },
    plugins: [bundleApi(), keepInside(realpathSync(folder))],
  };
}

/** The API's files go by names that say nothing of this machine, and those that the bot does not use are left out. */
function bundleApi(): Plugin {
  return {
    name: "bundle-api",
    setup(bundler) {
      const file = { namespace: API_NAMESPACE, sideEffects: false };
      bundler.onResolve({ filter: /^razz-arena$/ }, () => ({ ...file, path: "bot-api.js" }));
      bundler.onResolve({ filter: /./, namespace: API_NAMESPACE }, ({ path, importer }) =>
        path.startsWith(".")
          ? { ...file, path: posix.join(posix.dirname(importer), path) }
          : { external: true, sideEffects: false },
      );
      bundler.onLoad({ filter: /./, namespace: API_NAMESPACE }, ({ path }) => ({
        contents: readFileSync(join(API_FOLDER, path)),
      }));
    },
  };
}

/** Files are judged as they are read, by where they really are, so it does not matter how an import found them. */
function keepInside(folder: string): Plugin {
  const refuse = (text: string): { errors: { text: string }[] } => ({ errors: [{ text }] });
  return {
    name: "keep-inside",
    setup(bundler) {
      bundler.onResolve({ filter: /^[^.]/ }, ({ path }) =>
        isBuiltin(path) || /^(https?:)?\/\//.test(path) ? refuse(`a sandboxed bot cannot import "${path}"`) : null,
      );
      bundler.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        if (!isWithin(folder, realpathSync(path))) {
          return refuse(
            "a sandboxed bot cannot import from outside its own folder. Copy what it needs into that folder",
          );
        }
        const stats = statSync(path);
        if (stats.isFile() && stats.size <= MAX_SOURCE_BYTES) return null;
        return refuse(`a sandboxed bot can import only plain files of up to ${MAX_SOURCE_BYTES / 2 ** 20} MB`);
      });
    },
  };
}
