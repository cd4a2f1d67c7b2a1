// Part of `npm run lint`: no module of src/ may import itself by way of others. oxlint's own rule does not follow
// `import()`, and so misses a module that is loaded late and imports a type back.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";

const root = process.argv[2] ?? "src";
/** @type {Set<string>} */
const unvisited = new Set(
  readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".ts"))
    .map((name) => join(root, name)),
);

/** @param {string} path */
function importsOf(path) {
  /** @type {string[]} */
  const paths = [];
  /** @param {{ source: import("rolldown/utils").ESTree.Expression | null }} node */
  const note = ({ source }) => {
    if (source?.type === "Literal" && typeof source.value === "string" && source.value.startsWith("."))
      paths.push(join(dirname(path), source.value.replace(/\.js$/, ".ts")));
  };
  const kinds = [
    "ImportDeclaration",
    "ImportExpression",
    "TSImportType",
    "ExportNamedDeclaration",
    "ExportAllDeclaration",
  ];
  new Visitor(Object.fromEntries(kinds.map((kind) => [kind, note]))).visit(
    parseSync(path, readFileSync(path, "utf8")).program,
  );
  return paths;
}

/**
 * @param {string} path
 * @param {string[]} chain The modules that led to it.
 */
function visit(path, chain) {
  if (chain.includes(path)) {
    console.error(`A circle of imports: ${[...chain.slice(chain.indexOf(path)), path].join(" → ")}`);
    process.exitCode = 1;
  }
  if (unvisited.delete(path)) for (const next of importsOf(path)) visit(next, [...chain, path]);
}

for (const path of unvisited) visit(path, []);
