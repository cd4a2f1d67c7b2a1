// Makes dist/bots/, from which a program imports the built-in bots as `razz-arena/bots/NAME`.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { BuildOptions, Plugin } from "rolldown";
import { builtinNames, resolveBotPath } from "#src/experiment/bot-files.js";

const ENTRY = "\0bot:";

/** An entry for each bot. A strategy is a module of its own, which a bot's bundler replaces with the file's bytes. */
function entries(): Plugin {
  const strategies = new Set<string>();
  return {
    name: "built-in-bots",
    resolveId(id) {
      if (id.startsWith(ENTRY)) return id;
      return id === "razz-arena" || id.endsWith(".bin.js") ? false : null;
    },
    load(id) {
      if (!id.startsWith(ENTRY)) return null;
      const name = id.slice(ENTRY.length);
      const files = resolveBotPath(`builtin:${name}`, ".").files.map((file) => file.name);
      for (const file of files) strategies.add(file);
      return `import bot from ${JSON.stringify(resolve(`build/bots/${name}.js`))};
        import { imported } from ${JSON.stringify(resolve("build/bots/lib/imported.js"))};
        ${files.map((file, at) => `import file${at} from "./${file}.js";`).join("\n")}
        export default imported(bot, { ${files.map((file, at) => `"${file}": file${at}`).join(", ")} });`;
    },
    generateBundle() {
      const emit = (fileName: string, source: string): string => this.emitFile({ type: "asset", fileName, source });
      for (const file of strategies) {
        const url = `new URL("../../bots/strategies/${file}", import.meta.url)`;
        emit(`${file}.js`, `import { readFileSync } from "node:fs";\nexport default readFileSync(${url});\n`);
      }
      const types = readFileSync("build/bots/lib/imported.d.ts", "utf8");
      emit("bot.d.ts", `${types}declare const bot: ImportedBot;\nexport default bot;\n`);
    },
  };
}

export function builtInBots(): BuildOptions {
  return {
    input: Object.fromEntries(builtinNames().map((name) => [name, ENTRY + name])),
    plugins: [entries()],
    makeAbsoluteExternalsRelative: false,
    tsconfig: false,
    experimental: { attachDebugInfo: "none" },
    output: { dir: "dist/bots", chunkFileNames: "[name].shared.js", minifyInternalExports: false, comments: false },
  };
}
