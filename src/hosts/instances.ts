import { init, parse } from "es-module-lexer";

/**
 * Rewrites a bundle so that its default export is a function which runs it afresh, and gives the bot's own default
 * export. Every instance then has its own variables but the same compiled code, which V8 optimises once, and can inline
 * where it meets nothing else. Each line and column stays where it was, so the source map still holds. The bundle's
 * empty first line takes its imports, and then `preamble`.
 */
export async function makeRepeatable(code: string, preamble: string): Promise<string> {
  await init();
  const [imports, exports] = parse(code);
  const hoisted: string[] = [];
  const edits: [from: number, to: number, text: string][] = [];
  for (const { type, importStart, importEnd } of imports) {
    if (type !== "static" && type !== "reexport-star") continue;
    hoisted.push(`${code.slice(importStart, importEnd).replaceAll("\n", " ")};`);
    edits.push([importStart, importEnd, ""]);
  }

  // The bundler exports in one statement: `export { a as default, b }`, or for CommonJS, `export default a()`.
  let made = "undefined";
  const own = exports.filter((each) => each.type === "direct");
  const start = own[0]?.exportStart;
  if (start !== undefined && code.startsWith("export default", start)) {
    edits.push([start, start + "export default".length, `const ${(made = "__razz0")}=`]);
  } else if (start !== undefined) {
    edits.push([start, code.indexOf("}", own.at(-1)!.end) + 1, ""]);
    made = own.find(({ name }) => name === "default")?.localName ?? made;
  }

  let body = code;
  for (const [from, to, text] of edits) {
    body = body.slice(0, from) + text + body.slice(from + text.length, to).replace(/[^\n]/g, " ") + body.slice(to);
  }
  return `${hoisted.join("")}${preamble}export default async () => {${body}\nreturn { default: ${made} };\n};`;
}
