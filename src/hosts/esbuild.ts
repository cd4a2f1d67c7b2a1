import { createRequire } from "node:module";
import type * as Esbuild from "esbuild";

let isStarted = false;

/** The bundler, loaded on first use. It is CommonJS, which `import` would scan for its exports at twice the cost. */
export function esbuild(): typeof Esbuild {
  return createRequire(import.meta.url)("esbuild") as typeof Esbuild;
}

/** Starts the bundler's process ahead of the first bundle. It keeps nothing alive. */
export function startBundler(): void {
  if (isStarted) return;
  isStarted = true;
  // Whatever is wrong with it, the first bundle reports.
  esbuild()
    .transform("")
    .catch(() => {});
}
