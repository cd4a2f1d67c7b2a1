// V8 takes a module's own `const` on trust. A function declaration, or anything that the module exports, it loads and
// checks again at every use, even where the call is inlined. This plug-in rewrites the chunk that holds the engine, so
// that the source can be written as usual and the hot loop still meets only constants.
import { join } from "node:path";

export function constants() {
  return {
    name: "constants",
    renderChunk(code, { moduleIds }) {
      if (!moduleIds.some((path) => path.endsWith(join("game", "hand.js")))) return null;
      const functions = [];
      const rest = [];
      for (const node of this.parse(code).body) {
        const text = code.slice(node.start, node.end);
        // They go first, as they were hoisted.
        if (node.type === "FunctionDeclaration") functions.push(`const ${node.id.name} = ${text};`);
        else rest.push(node.type === "ExportNamedDeclaration" ? exportCopies(node.specifiers) : text);
      }
      return `${[...functions, ...rest].join("\n")}\n`;
    },
  };
}

/** A copy does not follow its original, so no module may export a `let`: the linter holds that. */
function exportCopies(specifiers) {
  const copies = specifiers.map(({ local, exported }) => `$${exported.name} = ${local.name}`);
  const names = specifiers.map(({ exported }) => `$${exported.name} as ${exported.name}`);
  return `const ${copies.join(", ")};\nexport { ${names.join(", ")} };`;
}
