import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { init, parse } from "es-module-lexer";
import { expect, test } from "vitest";
import { ROOT } from "../razz.js";

// The linter finds circles of static and type-only imports, but does not follow `import()`.
test("no module imports itself by way of others, even through import()", async () => {
  await init();
  const build = join(ROOT, "build/src");
  const circles: string[] = [];
  const seen = new Set<string>();
  const visit = (path: string, chain: string[]) => {
    if (chain.includes(path))
      circles.push([...chain.slice(chain.indexOf(path)), path].map((each) => relative(build, each)).join(" → "));
    if (seen.has(path)) return;
    seen.add(path);
    for (const { specifier } of parse(readFileSync(path, "utf8"))[0]) {
      if (typeof specifier === "string" && /^\.[^*]*\.js$/.test(specifier))
        visit(join(dirname(path), specifier), [...chain, path]);
    }
  };
  for (const name of readdirSync(build, { recursive: true, encoding: "utf8" }))
    if (name.endsWith(".js")) visit(join(build, name), []);
  expect(seen.size).toBeGreaterThan(100);
  expect(circles).toEqual([]);
});
