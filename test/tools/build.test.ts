import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { build } from "rolldown";
import { describe, expect, test } from "vitest";
import { constants } from "../../tools/build/constants.js";
import { declared } from "../../tools/build/declared.js";
import { folder } from "../razz.js";

describe("a package that the product imports", () => {
  const bundle = async (dependencies: Record<string, string>, bundled: string[]) => {
    const root = folder({
      "main.js": 'export * from "dice/roll.js";',
      "node_modules/dice/roll.js": "export const six = 6;",
    });
    const plugins = [declared(dependencies, bundled)];
    return (await build({ input: join(root, "main.js"), plugins, write: false })).output[0].code;
  };

  test("stays an import, unless it is listed as bundled", async () => {
    expect(await bundle({ dice: "^1.0.0" }, [])).toContain('from "dice/roll.js"');
    expect(await bundle({ dice: "1.0.0" }, ["dice"])).toContain("six = 6");
  });

  test("fails the build if it is no dependency, or is bundled at a range of versions", async () => {
    await expect(bundle({}, [])).rejects.toThrow("imports dice, which is not in the dependencies");
    await expect(bundle({ dice: "^1.0.0" }, ["dice"])).rejects.toThrow("needs an exact version");
  });
});

test("a thread's functions are still hoisted once they are constants, and still reach other chunks", async () => {
  const root = folder({
    "package.json": '{ "type": "module" }',
    "main.js":
      'import { twice } from "./twice.js"; console.log(four()); function four() { return twice(2); } import("./late.js");',
    "twice.js": "export function twice(n) { return 2 * n; }",
    "late.js": 'import { twice } from "./twice.js"; console.log(twice(3));',
  });
  const dir = join(root, "out");
  await build({ input: join(root, "main.js"), plugins: [constants()], output: { dir } });
  expect(execFileSync(process.execPath, [join(dir, "main.js")], { encoding: "utf8" })).toBe("4\n6\n");
});
