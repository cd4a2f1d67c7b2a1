import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { init, parse } from "es-module-lexer";
import type { Plugin } from "rolldown";

/** A plug-in that copies the declaration files that the public API's types rest on, and no others. */
export function publicTypes(folder: string): Plugin {
  return {
    name: "public-types",
    async generateBundle() {
      await init();
      const names = new Set(["index.d.ts"]);
      for (const fileName of names) {
        const source = readFileSync(posix.join(folder, fileName), "utf8");
        this.emitFile({ type: "asset", fileName, source });
        for (const { specifier } of parse(source)[0]) {
          if (typeof specifier !== "string" || !specifier.startsWith(".")) continue;
          names.add(posix.join(posix.dirname(fileName), specifier.replace(/js$/, "d.ts")));
        }
      }
    },
  };
}
