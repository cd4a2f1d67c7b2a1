// From a YAML file to plain values, and from a value's path back to its line and column.
import { closeSync, openSync, readSync } from "node:fs";
import * as YAML from "yaml";
import { InputError, messageOf } from "../base/errors.js";
import { fold } from "../base/spelling.js";
import { decodeText } from "../files/text.js";
import { Bare, isMapping, type Location, type Path, Problems, show } from "./problems.js";

type Node = YAML.ParsedNode | null;

/** The YAML parser takes about a kilobyte of memory for each value, and a value may be as short as `1,`. */
const MAX_FILE_BYTES = 256 * 1024;
/** The most characters that aliases may stand for, in all. */
const MAX_ALIASED = 2 * 2 ** 20;
const MAX_DEPTH = 100;

const TOO_DEEP = `values may be nested at most ${MAX_DEPTH} deep`;
const SLASHES = "a comment begins with #, not with //";
const EXAMPLE = `The shortest is "bots: [builtin:tight, builtin:loose]"`;

/** The text of a config file, with plain line ends and spaces. Messages call it `name`. */
export function readConfigText(file: string, name: string): string {
  // It reads one byte past the limit at most, so that a pipe works, and an endless one is refused.
  const bytes = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  let [handle, length] = [-1, 0];
  try {
    handle = openSync(file, "r");
    for (let got = 1; got > 0; length += got) got = readSync(handle, bytes.subarray(length));
  } catch (error) {
    throw new InputError(`${name}: cannot be read (${messageOf(error)})`);
  } finally {
    if (handle >= 0) closeSync(handle);
  }
  const limit = `a config may be at most ${MAX_FILE_BYTES / 1024} KB. Put a bot's data in its "files", not in "params"`;
  if (length > MAX_FILE_BYTES) throw new InputError(`${name}: ${limit}`);
  // Text copied from a web page has no-break spaces where YAML needs plain ones: before a key, and after its colon.
  return decodeText(bytes.subarray(0, length), name)
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]*(?:\w[\w-]*:[ \u00a0]+)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

const SYNTAX_ADVICE: Partial<Record<YAML.ErrorCode, string>> = {
  TAB_AS_INDENT: "a tab indents this line, which YAML does not allow. Indent with spaces",
  MULTIPLE_DOCS: `a second YAML document begins here. A config is one experiment: remove the "---", or split the file`,
  BAD_DQ_ESCAPE: `a backslash between double quotes begins an escape, and this is none. Use single quotes`,
  BLOCK_AS_IMPLICIT_KEY: `a key cannot begin here. Check the indentation, and put quotes round text that has ": " in it`,
  MULTILINE_IMPLICIT_KEY: `expected "key: value" on one line. Check the indentation, and the space after the colon`,
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

type Slip = readonly [offset: number, message: string];

/** Reads YAML text, and throws if it is wrong as YAML. `problems` is empty, and knows the place of each value. */
export function readYaml(text: string, name: string): { value: Record<string, unknown>; problems: Problems } {
  if (text.trimStart().startsWith("```"))
    throw new InputError(`${name}:1:1: this is a Markdown code block. Remove the lines of backticks round it`);
  const lineCounter = new YAML.LineCounter();
  const options = { lineCounter, prettyErrors: false, uniqueKeys: false };
  const { contents, errors, warnings } = YAML.parseDocument(text.replace(/\n--- *\n*$/, "\n"), options);
  const locationAt = (offset: number): Location => {
    const { line, col } = lineCounter.linePos(offset);
    return { text: `${name}:${line}:${col}`, offset };
  };
  const { value, slips, typedPaths } = valueOf(contents, text);
  const syntax = [...errors, ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")].filter(
    ({ code, pos: [at] }) => code !== "BAD_DQ_ESCAPE" || !typedPaths.some(([from, to]) => from <= at && at < to),
  );
  if (value !== null && !isMapping(value))
    slips.push([contents!.range[0], `a config is lines of "key: value", not ${show(value)}. ${EXAMPLE}`]);

  const mistakes = syntax.length > 0 ? causesOf(syntax, text) : slips;
  const firstOfEachLine = new Map(mistakes.toReversed().map((slip) => [lineCounter.linePos(slip[0]).line, slip]));
  const byOffset = new Problems(([at]) => locationAt(at as number));
  for (const [at, message] of [...firstOfEachLine.values()].toReversed()) byOffset.add([at], message);
  byOffset.throwIfAny();
  if (!isMapping(value)) throw new InputError(`${name}: this config is empty. ${EXAMPLE}`);
  return { value, problems: new Problems((path) => locationAt(offsetOf(contents, path))) };
}

/** Whatever else seems wrong with a file that has tabs or slashes is likely to be an echo of them. */
function causesOf(errors: readonly YAML.YAMLError[], text: string): Slip[] {
  const slashes = text.search(/^ *\/\//m);
  if (slashes >= 0) return [[slashes, SLASHES]];
  const tabs = errors.filter(({ code }) => code === "TAB_AS_INDENT");
  return (tabs.length > 0 ? tabs : errors).map(({ code, pos, message }) => [
    pos[0],
    SYNTAX_ADVICE[code] ?? `this is not valid YAML: ${message.slice(0, 200)}`,
  ]);
}

/** Where the key or item at a path begins, or the nearest one above it that is in the text. */
function offsetOf(node: Node, [step, ...rest]: Path, offset = node?.range?.[0] ?? 0): number {
  if (YAML.isSeq(node) && typeof step === "number" && node.items[step]) return offsetOf(node.items[step], rest);
  if (!YAML.isMap(node) || typeof step !== "string") return offset;
  const pair =
    node.items.find(({ key }) => keyText(key) === step) ??
    node.items.find(({ key }) => fold(keyText(key) ?? "") === fold(step));
  return pair ? offsetOf(pair.value, rest, pair.key.range[0]) : offset;
}

function keyText(key: unknown): string | undefined {
  return YAML.isScalar(key) ? (key.source ?? "") : undefined;
}

/** The library's own `toJS` would lose how numbers were typed, and where a key came twice. */
function valueOf(root: Node, text: string): { value: unknown; slips: Slip[]; typedPaths: YAML.Range[] } {
  const slips: Slip[] = [];
  const typedPaths: YAML.Range[] = [];
  const anchors = new Map<string, { value: unknown; size: number }>();
  let aliased = 0;
  const complain = (at: number, message: string): void => void slips.push([at, message]);

  function read(node: Node, path: Path): unknown {
    if (node === null) return null;
    // A pair between brackets is a mapping with no range.
    const [at, end] = node.range ?? [0, 0];
    if (path.length > MAX_DEPTH) return complain(at, TOO_DEEP);
    if (YAML.isAlias(node)) return alias(node.source, at);
    const before = aliased;
    const value = YAML.isMap(node) ? mapping(node, path) : YAML.isSeq(node) ? list(node, path) : scalar(node, path);
    if (node.anchor) anchors.set(node.anchor, { value, size: end - at + aliased - before });
    return value;
  }

  function alias(name: string, at: number): unknown {
    const { value, size } = anchors.get(name) ?? {};
    if (size === undefined)
      complain(at, `YAML reads *${name} as an alias, and no &${name} ends before it. For a glob, write ./*${name}`);
    else if (aliased <= MAX_ALIASED && (aliased += size) > MAX_ALIASED)
      complain(at, `aliases may stand for at most ${MAX_ALIASED / 2 ** 20} MB in all. Use fewer`);
    return aliased > MAX_ALIASED ? null : value;
  }

  function scalar({ value, source, range, type }: YAML.Scalar.Parsed, path: Path): unknown {
    if (typeof value === "number" || typeof value === "boolean") return new Bare(source, value);
    if (type === "PLAIN" && /^[“„‘].*[”“’]$/.test(source))
      complain(range[0], `${show(source)} is in curly quotes, which YAML takes for text. Use straight ones`);
    if (type === "PLAIN" && /\s\/\/(\s|$)/.test(source))
      complain(range[0], `${SLASHES}. If it is part of the value, put that in quotes`);
    if (type !== "QUOTE_DOUBLE") return value === null ? null : source;

    // In ".\bots\tight.ts", YAML sees a backspace and a tab. No path holds those, so it is taken as typed.
    const typed = text.slice(range[0] + 1, range[1] - 1);
    const [section, key = "path"] = path.filter((step) => typeof step === "string").map(fold);
    const isPath = key === "path" || key === "files" || (key === "command" && /^[^'"()]*\.\w+$/.test(typed));
    const unescaped = /\\(?![/"]|u[\da-f]{4})/i.test(typed.replaceAll("\\\\", ""));
    if (section !== "bots" || !isPath || !unescaped) return source;
    typedPaths.push(range);
    return typed;
  }

  /** The `,000` after the `1` of `1,000`, which YAML splits between brackets and braces. */
  function thousandsAfter(node: Node): string {
    if (!YAML.isScalar(node) || typeof node.value !== "number") return "";
    return /^(,\d{3})+[kmb]?(?=\s*[,#\]}])/i.exec(text.slice(node.range[1], node.range[1] + 1000))?.[0] ?? "";
  }

  function list({ items }: YAML.YAMLSeq.Parsed, path: Path): unknown[] {
    for (const { range } of items.filter((item) => thousandsAfter(item).startsWith(",0")))
      complain(range[1] + 1, `between [ and ], a comma ends a number. Write 1000 or 1_000, not 1,000`);
    return items.map((item, index) => read(item, [...path, index]));
  }

  function mapping({ items, range }: YAML.YAMLMap.Parsed, path: Path): Record<string, unknown> {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    let numberEnd = 0;
    for (const pair of items) {
      const [key, at] = [keyText(pair.key), pair.key?.range?.[0] ?? 0];
      const thousands = text[range?.[0]] === "{" ? thousandsAfter(pair.value) : "";
      if (at < numberEnd) continue;
      if (key === undefined) complain(at, "a key must be a word, not a list, a mapping or an alias");
      else if (text.startsWith("//", at)) complain(at, SLASHES);
      else if (own.has(key)) complain(at, `${show(key)} is given twice. Keep one`);
      else if (key === "<<" && text[at] === "<") {
        const sources = [read(pair.value, path)].flat();
        if (sources.every(isMapping)) merged.push(...sources);
        else complain(at, `"<<" merges a mapping into this one, so give it an alias of a mapping`);
      } else own.set(key, thousands ? keyText(pair.value) + thousands : read(pair.value, [...path, key]));
      if (thousands) numberEnd = pair.value!.range[1] + thousands.length;
    }
    for (const [key, value] of merged.flatMap((source) => Object.entries(source as object)))
      if (!own.has(key)) own.set(key, value);
    // This defines each key, where an assignment to "__proto__" would change the object's prototype.
    return Object.fromEntries(own);
  }

  return { value: read(root, []) ?? null, slips, typedPaths };
}
