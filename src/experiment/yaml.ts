// From a YAML file to plain values, and from a value's path back to its line and column.
import { closeSync, openSync, readSync } from "node:fs";
import {
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type ParsedNode,
  parseDocument,
  type Scalar,
  type YAMLError,
  type YAMLMap,
  type YAMLSeq,
} from "yaml";
import { InputError, messageOf } from "../base/errors.js";
import { fold } from "../base/spelling.js";
import { decodeText } from "../files/text.js";
import { Bare, isMapping, type Path, type Location, Problems, show } from "./problems.js";

/** The YAML parser takes about a kilobyte of memory for each value, and a value may be as short as `1,`. */
const MAX_FILE_BYTES = 256 * 1024;
/** The most characters that aliases may stand for, in all. */
const MAX_ALIASED = 2 * 2 ** 20;
const MAX_DEPTH = 100;

const TOO_DEEP = `values may be nested at most ${MAX_DEPTH} deep`;
const SLASHES = "a comment begins with #, not with //";
const EXAMPLE = `The shortest is "bots: [builtin:tight, builtin:loose]"`;

/** Reads one byte past the limit at most, so that a pipe works, and an endless one is refused. */
function readStart(file: string): Uint8Array {
  const bytes = Buffer.allocUnsafe(MAX_FILE_BYTES + 1);
  const handle = openSync(file, "r");
  try {
    let length = 0;
    for (let got = 1; got > 0 && length < bytes.length; length += got) {
      got = readSync(handle, bytes, length, bytes.length - length, null);
    }
    return bytes.subarray(0, length);
  } finally {
    closeSync(handle);
  }
}

/** The text of a config file, with plain line ends and spaces. Messages call it `name`. */
export function readConfigText(file: string, name: string): string {
  let bytes: Uint8Array;
  try {
    bytes = readStart(file);
  } catch (error) {
    const causes: Record<string, string> = {
      EISDIR: "this is a folder. Name the config file in it, such as experiment.yaml",
      EACCES: "you have no permission to read this file",
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ""] ?? `cannot be read (${messageOf(error)})`;
    throw new InputError(`${name}: ${cause}`);
  }
  if (bytes.length > MAX_FILE_BYTES) {
    throw new InputError(
      `${name}: a config may be at most ${MAX_FILE_BYTES / 1024} KB. Put a bot's data in its "files", not in "params"`,
    );
  }
  // Text copied from a web page has no-break spaces where YAML needs plain ones: before a key, and after its colon.
  return decodeText(bytes, name)
    .replace(/\r\n?/g, "\n")
    .replace(/^[ \u00a0-]*(?:\w[\w-]*:[ \u00a0]+)?/gm, (start) => start.replaceAll("\u00a0", " "));
}

const SYNTAX_ADVICE: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "a tab indents this line, which YAML does not allow. Indent with spaces",
  MULTIPLE_DOCS: `a second YAML document begins here. A config is one experiment: remove the "---", or split the file`,
  BAD_DQ_ESCAPE: `a backslash between double quotes begins an escape, and this is none. Use single quotes`,
  BLOCK_AS_IMPLICIT_KEY: `a key cannot begin here. Check the indentation, and put quotes round text that has ": " in it`,
  MULTILINE_IMPLICIT_KEY: `expected "key: value" on one line. Check the indentation, and the space after the colon`,
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

/** Reads YAML text. It throws if the syntax is wrong, and leaves lesser mistakes in `problems`. */
export function readYaml(text: string, name: string): { value: Record<string, unknown>; problems: Problems } {
  if (text.trimStart().startsWith("```")) {
    throw new InputError(`${name}:1:1: this is a Markdown code block. Remove the lines of backticks round it`);
  }
  const lineCounter = new LineCounter();
  const { contents, errors, warnings } = parseDocument(text.replace(/\n--- *\n*$/, "\n"), {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
  });
  const locationAt = (offset: number): Location => {
    const { line, col } = lineCounter.linePos(offset);
    return { text: `${name}:${line}:${col}`, offset };
  };
  const problems = new Problems((path) => locationAt(offsetOf(contents, path)));
  const complain = (offset: number, message: string): void => {
    problems.addLine(`${locationAt(offset).text}: ${message}`, offset);
  };

  const reader = new Reader(text, complain, locationAt);
  const value = reader.read(contents, []);
  const syntax = [...errors, ...warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED")].filter(
    ({ code, pos }) => code !== "BAD_DQ_ESCAPE" || !reader.takenAsTyped(pos[0]),
  );
  if (syntax.length > 0) {
    const slashes = /^ *\/\//m.exec(text);
    if (slashes) throw new InputError(`${locationAt(slashes.index).text}: ${SLASHES}`);
    // Whatever else seems wrong with a file that does not parse is likely to be an echo.
    const tabs = syntax.filter(({ code }) => code === "TAB_AS_INDENT");
    const fatal = new Problems(problems.locate);
    const lines = new Set<number>();
    for (const { code, pos, message } of tabs.length > 0 ? tabs : syntax) {
      const { line } = lineCounter.linePos(pos[0]);
      const advice = SYNTAX_ADVICE[code] ?? `this is not valid YAML: ${message.slice(0, 200)}`;
      if (!lines.has(line)) fatal.addLine(`${locationAt(pos[0]).text}: ${advice}`, pos[0]);
      lines.add(line);
    }
    fatal.throwIfAny();
  }
  if (reader.broken) problems.throwIfAny();
  if (value === null) throw new InputError(`${name}: this config is empty. ${EXAMPLE}`);
  if (!isMapping(value)) {
    problems.add([], `a config is lines of "key: value", not ${show(value)}. ${EXAMPLE}`);
    problems.throwIfAny();
  }
  return { value: value as Record<string, unknown>, problems };
}

/** Where the key or item at a path begins, or the nearest one above it that is in the text. */
function offsetOf(root: ParsedNode | null, path: Path): number {
  let node = root;
  let offset = root?.range[0] ?? 0;
  for (const step of path) {
    if (isMap(node) && typeof step === "string") {
      const pair =
        node.items.find(({ key }) => keyText(key) === step) ??
        node.items.find(({ key }) => fold(keyText(key) ?? "") === fold(step));
      if (!pair) break;
      [node, offset] = [pair.value, pair.key.range[0]];
    } else if (isSeq(node) && typeof step === "number" && node.items[step]) {
      node = node.items[step];
      offset = node.range?.[0] ?? offset;
    } else break;
  }
  return offset;
}

function keyText(key: unknown): string | undefined {
  return isScalar(key) ? (key.source ?? "") : undefined;
}

/** The library's own `toJS` would lose how numbers were typed, and where a key came twice. */
class Reader {
  /** Whether a value is missing, so that nothing more can be said of the config. */
  broken = false;
  private aliased = 0;
  private readonly anchors = new Map<string, { value: unknown; size: number }>();
  private readonly typedPaths: Scalar.Parsed[] = [];

  constructor(
    private readonly text: string,
    private readonly complain: (offset: number, message: string) => void,
    private readonly locationAt: (offset: number) => Location,
  ) {}

  takenAsTyped(offset: number): boolean {
    return this.typedPaths.some(({ range }) => range[0] <= offset && offset < range[1]);
  }

  read(node: ParsedNode | null, path: Path): unknown {
    if (node === null) return null;
    const at = node.range?.[0] ?? 0;
    if (path.length > MAX_DEPTH) throw new InputError(`${this.locationAt(at).text}: ${TOO_DEEP}`);
    if (isAlias(node)) return this.alias(node.source, at);
    const before = this.aliased;
    const value = isMap(node)
      ? this.mapping(node, path)
      : isSeq(node)
        ? this.list(node, path)
        : this.scalar(node, path);
    if (node.anchor) this.anchors.set(node.anchor, { value, size: node.range[1] - at + this.aliased - before });
    return value;
  }

  private alias(name: string, at: number): unknown {
    const anchor = this.anchors.get(name);
    if (!anchor) {
      this.broken = true;
      this.complain(
        at,
        `YAML reads *${name} as an alias, and no &${name} ends before it. For a glob, write ./*${name}`,
      );
      return null;
    }
    this.aliased += anchor.size;
    if (this.aliased > MAX_ALIASED) {
      throw new InputError(
        `${this.locationAt(at).text}: aliases may stand for at most ${MAX_ALIASED / 2 ** 20} MB in all. Use fewer`,
      );
    }
    return anchor.value;
  }

  private scalar(node: Scalar.Parsed, path: Path): unknown {
    const { value, source, range } = node;
    if (typeof value === "number" || typeof value === "boolean") return new Bare(source, value);
    if (node.type === "PLAIN" && /^[“„‘].*[”“’]$/.test(source)) {
      this.complain(range[0], `${show(source)} is in curly quotes, which YAML takes for text. Use straight ones`);
    }
    if (node.type === "PLAIN" && /\s\/\/(\s|$)/.test(source)) {
      this.broken = true;
      this.complain(range[0], `${SLASHES}. If it is part of the value, put that in quotes`);
    }
    if (node.type !== "QUOTE_DOUBLE") return value === null ? null : source;

    // In ".\bots\tight.ts", YAML sees a backspace and a tab. No path holds those, so it is taken as typed.
    const typed = this.text.slice(range[0] + 1, range[1] - 1);
    const [section, key = "path"] = path.filter((step) => typeof step === "string").map(fold);
    const isPath = key === "path" || key === "files" || (key === "command" && /^[^'"()]*\.\w+$/.test(typed));
    const unescaped = /\\(?![/"]|u[\da-f]{4})/i.test(typed.replaceAll("\\\\", ""));
    if (section !== "bots" || !isPath || !unescaped) return source;
    this.typedPaths.push(node);
    return typed;
  }

  private list(node: YAMLSeq.Parsed, path: Path): unknown[] {
    return node.items.map((item, index) => {
      const before = node.items[index - 1];
      if (node.flow && before && this.continuesNumber(before, item) && keyText(item)!.startsWith("0")) {
        this.broken = true;
        this.complain(item.range[0], `between [ and ], a comma ends a number. Write 1000 or 1_000, not 1,000`);
      }
      return this.read(item, [...path, index]);
    });
  }

  /** Whether these are the `1` and the `000` of `1,000`, which YAML splits between brackets and braces. */
  private continuesNumber(before: ParsedNode | null, next: ParsedNode): boolean {
    if (!isScalar(before) || !isScalar(next) || typeof before.value !== "number") return false;
    return /^,\d{3}[kmb]?$/i.test(this.text.slice(before.range[1], next.range[1]));
  }

  private mapping(node: YAMLMap.Parsed, path: Path): Record<string, unknown> {
    const own = new Map<string, unknown>();
    const merged: unknown[] = [];
    let last: { key: string; node: ParsedNode | null } | undefined;
    for (const pair of node.items) {
      const key = keyText(pair.key);
      const at = pair.key?.range?.[0] ?? 0;
      if (key === undefined) {
        this.complain(at, "a key must be a word, not a list, a mapping or an alias");
      } else if (this.text.startsWith("//", at)) {
        this.broken = true;
        this.complain(at, SLASHES);
      } else if (node.flow && last && pair.value === null && this.continuesNumber(last.node, pair.key)) {
        const start = own.get(last.key) as Bare | string;
        own.set(last.key, `${start instanceof Bare ? start.text : start},${key}`);
        last.node = pair.key;
      } else if (key === "<<" && this.text[at] === "<") {
        const sources = [this.read(pair.value, path)].flat();
        if (sources.every(isMapping)) merged.push(...sources);
        else this.complain(at, `"<<" merges a mapping into this one, so give it an alias of a mapping`);
      } else if (own.has(key)) {
        this.complain(at, `${show(key)} is given twice. Keep one`);
      } else {
        own.set(key, this.read(pair.value, [...path, key]));
        last = { key, node: pair.value };
      }
    }
    for (const [key, value] of merged.flatMap((source) => Object.entries(source as object))) {
      if (!own.has(key)) own.set(key, value);
    }
    // This defines each key, where an assignment to "__proto__" would change the object's prototype.
    return Object.fromEntries(own);
  }
}
