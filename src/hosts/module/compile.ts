// Code as a function. Every instance of a bot calls it anew, and so has its own variables but the same compiled code,
// which V8 optimises once, and can inline where it meets nothing else.
import { constants, Script } from "node:vm";
import { relink } from "../bundle.js";
import { OWN_IMPORT, startLexer } from "../esbuild.js";
import { framesIn, stackOf, useSourceMap } from "../locate.js";
import type { PackedBot } from "../packed.js";
import { packageOf } from "../project.js";

type Import = (specifier: unknown) => Promise<object>;

/** Gives the code as a function in which `global` stands in for the global object. */
type Compiled<Body> = (global: object) => Body;

export interface CompiledBundle {
  readonly body: Compiled<(context: object, require: unknown, load: Import) => Promise<void>>;
  /** Tells it from the others on this thread. */
  readonly number: number;
  /** The file in it from which the present call was made, if any. */
  readonly caller: () => string | undefined;
}

export type CompiledFile = Compiled<
  (exports: unknown, require: unknown, module: object, file: string, folder: string, load: Import) => void
>;

/** A name that is looked up through `with` is slow, so those that hot code uses are handed in as parameters. */
export const COMMON_GLOBALS: string[] = (
  "undefined NaN Infinity Object Function Array Number Boolean String Symbol BigInt Math JSON Reflect Proxy Promise " +
  "RegExp Date Map Set WeakMap WeakSet Error TypeError RangeError ArrayBuffer SharedArrayBuffer DataView Atomics " +
  "Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array " +
  "BigInt64Array BigUint64Array isNaN isFinite parseInt parseFloat Buffer process globalThis global"
).split(" ");

/** What in a bundle may reach the global object, or load code that does. */
const REACHES_GLOBALS = /\bglobal(This)?\b|__razz\.import|\$\$load|__require\b(?!\("node:(?!module))/;

/** By script and code, so that a bot in its trial has the code that it played with. */
const bundles = new Map<string, CompiledBundle>();

/** `script` is its name in stack traces. */
export async function compileBundle(
  bot: Pick<PackedBot, "codeForm" | "root" | "code" | "sourceMap" | "sources">,
  script: string,
): Promise<CompiledBundle> {
  const key = `${script}\n${bot.code}`;
  if (bundles.has(key)) return bundles.get(key)!;
  let { code } = bot;
  if (bot.codeForm === "module") {
    const linked = await relink(bot);
    useSourceMap(bot, linked.sourceMap);
    code = linked.code;
  }
  // One that cannot tell its own global object from the real one keeps the real one's speed.
  const hasOwnGlobals = REACHES_GLOBALS.test(code) || Object.keys(bot.sources).some(packageOf);
  if (hasOwnGlobals) await startLexer();
  const globals = hasOwnGlobals ? COMMON_GLOBALS : /\bprocess\b/.test(code) ? ["process"] : [];
  const body = `async function(__razz,require,${OWN_IMPORT}){${code}\n}`;
  const caller = (): string | undefined => framesIn(stackOf(new Error()), bot, script)[0]?.file;
  bundles.set(key, { body: compile(body, script, globals, hasOwnGlobals), number: bundles.size, caller });
  return bundles.get(key)!;
}

/** A CommonJS file. It throws a `SyntaxError` for anything else. */
export function compileFile(code: string, path: string): CompiledFile {
  const body = `function(exports,require,module,__filename,__dirname,${OWN_IMPORT}){${code}\n}`;
  return compile(body, path, COMMON_GLOBALS, true);
}

function compile<Body>(body: string, filename: string, globals: string[], hasOwnGlobals: boolean): Compiled<Body> {
  const within = hasOwnGlobals ? "with(__razzGlobal)" : "";
  const source = `(__razzGlobal=>{${within}return(({${globals.join()}})=>${body})(__razzGlobal)})`;
  // Only an `import()` in code that is put together at run time is left to Node.
  const importModuleDynamically = constants.USE_MAIN_CONTEXT_DEFAULT_LOADER;
  return new Script(source, { filename, importModuleDynamically }).runInThisContext() as Compiled<Body>;
}
