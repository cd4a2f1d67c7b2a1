// What the compiled files import.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import { init, parse } from "es-module-lexer";

await init();

/** The imports of a file whose specifiers are written out. */
function importsOf(path) {
  const [imports] = parse(readFileSync(path, "utf8"));
  return imports
    .filter(({ specifier, glob }) => typeof specifier === "string" && !glob)
    .map(({ specifier, type }) => ({ specifier, isStatic: type !== "dynamic" }));
}

/** These modules, and all of ours that they import as they load. */
export function reach(dist, roots) {
  return follow(roots, (name) => importsOf(join(dist, name)).filter(({ isStatic }) => isStatic));
}

/** The declaration files that the public API's types rest on. */
export function publicTypes(dist) {
  const typesOf = (name) => name.replace(/js$/, "d.ts");
  return Array.from(
    follow(["index.js"], (name) => importsOf(join(dist, typesOf(name)))),
    typesOf,
  );
}

function follow(roots, importsIn) {
  const names = new Set(roots);
  for (const name of names) {
    for (const { specifier } of importsIn(name)) {
      if (specifier.startsWith(".")) names.add(posix.join(posix.dirname(name), specifier));
    }
  }
  return names;
}

/** Throws if a file under `dist` imports a package that is not in `installed`, as it would for users and not for us. */
export function checkImports(dist, installed) {
  for (const name of readdirSync(dist, { recursive: true, encoding: "utf8" }).filter((each) => each.endsWith(".js"))) {
    for (const { specifier } of importsOf(join(dist, name))) {
      if (specifier.startsWith(".") || isBuiltin(specifier) || installed.includes(specifier)) continue;
      throw new Error(`dist/${name} imports "${specifier}", which is not bundled there. Add it to "dependencies"`);
    }
  }
}
