import { expect, test } from "vitest";
import { makeRepeatable } from "../../src/hosts/instances.js";

async function instantiatorOf(code) {
  const source = await makeRepeatable(code, "const given = 10;");
  return (await import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`)).default;
}

const BUNDLE = `
import {
  sep
} from "node:path";
var count = await Promise.resolve(given);
var text = \`
import x from "nowhere";
export default 1;\`;
var bot = () => [++count, sep, text.split("\\n").length];
export {
  text as other,
  bot as default
};`;

test("each instance of a bundle has variables of its own, and text that looks like an import stays text", async () => {
  const instantiate = await instantiatorOf(BUNDLE);
  const [first, second] = [(await instantiate()).default, (await instantiate()).default];
  expect([first(), first(), second()]).toEqual([11, 12, 11].map((count) => [count, "/", 3]));
});

test.each([
  ["\nvar make = () => 7;\nexport default make();", 7],
  ["\nvar a = 1;\nexport {\n  a\n};", undefined],
  ['\nexport * from "node:path";', undefined],
])("the default export of %j is %s", async (code, expected) => {
  expect((await (await instantiatorOf(code))()).default).toBe(expected);
});

test("the code keeps its lines and columns, for the source map", async () => {
  expect((await makeRepeatable(BUNDLE, "")).split("\n").slice(4, 9)).toEqual(BUNDLE.split("\n").slice(4, 9));
});
