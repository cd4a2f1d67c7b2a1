import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folder, ROOT } from "../razz.js";

function lint(late) {
  const source = folder({ "first.ts": 'export type T = 1; await import("./late.js");', "late.ts": late });
  return spawnSync(process.execPath, [join(ROOT, "tools/circles.js"), source], { encoding: "utf8" });
}

test.each([
  'import type { T } from "./first.js";',
  'export type { T } from "./first.js";',
  'type U = import("./first.js").T;',
])("the linter finds a module that is loaded late and has %s", (late) => {
  expect(lint(late)).toMatchObject({ status: 1, stderr: expect.stringMatching(/first.ts → .*late.ts → .*first.ts/) });
});

test("the linter passes imports that go one way", () => {
  expect(lint("export const late = 1;")).toMatchObject({ status: 0, stderr: "" });
});
