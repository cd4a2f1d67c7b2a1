// QuickJS's own memory limit does not hold, so each runtime has a WebAssembly instance to itself, with capped memory.
// It is driven through its C interface, which is several times quicker than the library's handles. All its state is
// then in that memory, and can be copied to another instance.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import { EvalFlags, type JSValuePointer as Value, newVariant } from "quickjs-emscripten-core";
import type * as QuickJS from "quickjs-emscripten-core";
import { reserving } from "../../base/wasm.js";
import { INSIDE, type Inside, type Outside } from "./inside.js";

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const PAGE_BYTES = 2 ** 16;
/** The least that this build starts with. Pages that it never touches cost nothing. */
const FIRST_BYTES = 16 * 2 ** 20;
/**
 * This build's memory is its static data with the allocator's state, then the stack, and then the heap, whose end it
 * notes at `HEAP_END_AT`. So its version is fixed.
 */
const STATIC_BYTES = 96 * 2 ** 10;
const HEAP_START = 5_333_240;
const HEAP_END_AT = 86_864;
/** Small enough that QuickJS mostly notices a runaway recursion before Node does. */
const STACK_BYTES = 256 * 2 ** 10;

/** For one call. A step is a function call or a jump in the code, as QuickJS counts them. */
export const MOST_STEPS = 20_000_000;
/** QuickJS calls its interrupt handler after this many steps. */
const STEPS_PER_POLL = 10_000;
/** What a call out of the sandbox is charged, so that a loop of them ends about as soon as any other. */
const STEPS_PER_CALL_OUT = 200;

const wasmModule = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm")),
);

const WAYS_OUT = ["random", "print", "file", "reply"] as const;
const WAYS_IN = "setUp setRules keep fail hasFactory checkTable makePlayer act onHandEnd".split(" ");

/** All that a machine holds between two calls. */
export interface Image {
  readonly statics: Uint8Array;
  readonly heap: Uint8Array;
  readonly steps: number;
}

/** Who answers when a machine calls out. */
type Answers = Record<keyof Outside, (text: string) => number | Uint8Array | void>;

/** By the most bytes that they may hold. */
const spare = new Map<number, Machine[]>();
/** A machine in which `inside` has run, and no bot. Its ways in have the same addresses in any that is given the image. */
let blank: { readonly image: Image; readonly waysIn: ReadonlyMap<string, Value> } | undefined;

/** An instance of QuickJS with one context. Given the same image, any runs out of memory at the same step. */
export class Machine {
  /** Whether it has asked for more memory than it may have. */
  isFull = false;
  steps = 0;
  outside: Answers | null = null;
  private readonly runtime: QuickJS.JSRuntimePointer;
  private readonly context: QuickJS.JSContextPointer;
  /** Room for the address of an argument. */
  private readonly slot: never;

  /** A new machine or a used one: {@link restore} it before it runs a bot. */
  static async take(mostBytes: number): Promise<Machine> {
    const used = spare.get(mostBytes)?.pop();
    if (used) return used;
    const pages = { initial: FIRST_BYTES / PAGE_BYTES, maximum: Math.ceil(mostBytes / PAGE_BYTES) };
    const wasmMemory = reserving(() => new WebAssembly.Memory(pages));
    const build = newVariant(variant as unknown as QuickJS.QuickJSSyncVariant, { wasmModule, wasmMemory });
    const load = (await build.importModuleLoader()) as () => Promise<QuickJS.QuickJSEmscriptenModule>;
    const module = await load();
    return new Machine(module, new (await build.importFFI())(module), wasmMemory, mostBytes);
  }

  private constructor(
    private readonly module: QuickJS.QuickJSEmscriptenModule,
    private readonly c: QuickJS.QuickJSFFI,
    memory: { grow(pages: number): number },
    private readonly mostBytes: number,
  ) {
    const grow = memory.grow.bind(memory);
    // The allocator asks for more than it needs, and then for less, so only its last try counts.
    memory.grow = (pages): number => {
      this.isFull = true;
      const before = grow(pages);
      this.isFull = false;
      return before;
    };
    module.callbacks = {
      shouldInterrupt: () => (this.charge(STEPS_PER_POLL) ? 0 : 1),
      callFunction: (_async, _context, _this, count, list, id) => {
        if (!this.charge(STEPS_PER_CALL_OUT)) return 0 as Value;
        const name = WAYS_OUT[id - 1]!;
        const text = name === "random" || count === 0 ? "" : this.readText(c.QTS_ArgvGetJSValueConstPointer(list, 0));
        this.steps += text.length;
        const result = this.outside?.[name](text);
        return result === undefined ? (0 as Value) : this.newValue(result);
      },
      freeHostRef() {},
      // The runtime has no module loader, and so never calls these.
      loadModuleSource: () => 0 as never,
      normalizeModule: () => 0 as never,
    };
    this.runtime = c.QTS_NewRuntime();
    c.QTS_RuntimeSetMaxStackSize(this.runtime, STACK_BYTES);
    c.QTS_RuntimeEnableInterruptHandler(this.runtime);
    const context = (this.context = c.QTS_NewContext(this.runtime, 0 as never));
    this.slot = this.allocate(4);
    if (blank) return;

    const outside = c.QTS_NewObject(context);
    for (const [at, name] of WAYS_OUT.entries())
      c.QTS_SetProp(
        context,
        outside,
        this.newValue(name),
        c.QTS_NewFunction(context, name, 1, false, (at + 1) as never),
      );
    const made = this.apply(this.evaluate(INSIDE, "sandbox", EvalFlags.JS_EVAL_FLAG_STRICT), outside);
    const waysIn = new Map(WAYS_IN.map((name) => [name, c.QTS_GetProp(context, made, this.newValue(name))]));
    blank = { image: { ...this.save()!, steps: 0 }, waysIn };
  }

  /** Calls in, with bytes as an `ArrayBuffer`. It gives the number that comes back, or NaN. */
  call(name: keyof Inside, input: string | Uint8Array): number {
    const result = this.apply(blank!.waysIn.get(name)!, this.newValue(input));
    const error = this.c.QTS_ResolveException(this.context, result);
    const number = error === 0 ? this.c.QTS_GetFloat64(this.context, result) : NaN;
    if (error !== 0) this.free(error);
    this.free(result);
    return number;
  }

  /** Runs a bot's module, and hands in what it exports or what it threw. It says whether it ran. */
  runModule(code: string, name: string): boolean {
    const exports = this.evaluate(code, name, EvalFlags.JS_EVAL_TYPE_MODULE);
    const error = this.c.QTS_ResolveException(this.context, exports);
    this.free(this.apply(blank!.waysIn.get(error === 0 ? "keep" : "fail")!, error || exports));
    return error === 0;
  }

  /** Runs the jobs that promises have queued. A chain of them may never end, and an interrupt only rejects one. */
  runJobs(): void {
    while (this.c.QTS_IsJobPending(this.runtime) !== 0 && this.charge(STEPS_PER_CALL_OUT))
      this.free(this.c.QTS_ExecutePendingJob(this.runtime, 16, this.slot));
  }

  get isWithinBudget(): boolean {
    return this.steps <= MOST_STEPS && !this.isFull;
  }

  /** Takes so many steps, and says whether it may go on. */
  private charge(steps: number): boolean {
    this.steps += steps;
    return this.isWithinBudget;
  }

  /** Its image, or `null` if it has outgrown a new machine or its budget. */
  save(): Image | null {
    if (this.hasGrown() || !this.isWithinBudget) return null;
    const bytes = this.module.HEAPU8;
    const end = new DataView(bytes.buffer).getUint32(HEAP_END_AT, true);
    return { statics: bytes.slice(0, STATIC_BYTES), heap: bytes.slice(HEAP_START, end), steps: this.steps };
  }

  /** Becomes what the image was. Nothing that it held before can be reached. */
  restore({ statics, heap, steps }: Image = blank!.image): void {
    this.steps = steps;
    this.module.HEAPU8.set(statics);
    this.module.HEAPU8.set(heap, HEAP_START);
  }

  /** Keeps it for another player, which is much cheaper than making one. */
  release(): void {
    this.outside = null;
    // Memory cannot shrink, so one that has grown is left to the garbage collector.
    if (!this.hasGrown()) spare.set(this.mostBytes, [...(spare.get(this.mostBytes) ?? []), this]);
  }

  private hasGrown(): boolean {
    return this.isFull || this.module.HEAPU8.length > FIRST_BYTES;
  }

  private evaluate(code: string, name: string, flags: number): Value {
    return this.withText(code, (text, length) =>
      this.c.QTS_Eval(this.context, text, length, name, 0 as never, flags as never),
    );
  }

  /** Calls a function, and frees its argument. */
  private apply(callee: Value, argument: Value): Value {
    for (let byte = 0; byte < 4; byte++) this.module.HEAPU8[this.slot + byte] = argument >> (8 * byte);
    const result = this.c.QTS_Call(this.context, callee, this.c.QTS_GetUndefined(), 1, this.slot);
    this.free(argument);
    return result;
  }

  private newValue(value: number | string | Uint8Array): Value {
    const { c, context } = this;
    if (typeof value === "number") return c.QTS_NewFloat64(context, value);
    if (typeof value === "string") return this.withText(value, (address) => c.QTS_NewString(context, address));
    const address = this.allocate(value.length);
    this.module.HEAPU8.set(value, address);
    return c.QTS_NewArrayBuffer(context, address, value.length);
  }

  private readText(value: QuickJS.JSValueConstPointer): string {
    const address = this.c.QTS_GetString(this.context, value);
    const text = this.module.UTF8ToString(address);
    this.c.QTS_FreeCString(this.context, address);
    return text;
  }

  /** The C interface has a type of its own for each kind of address. */
  private allocate(bytes: number): never {
    const address = this.module._malloc(bytes);
    if (address === 0) throw new RangeError("the sandbox's memory is full");
    return address as never;
  }

  private free(value: Value): void {
    this.c.QTS_FreeValuePointer(this.context, value);
  }

  private withText(text: string, use: (address: never, length: number) => Value): Value {
    const length = this.module.lengthBytesUTF8(text);
    const address = this.allocate(length + 1);
    this.module.stringToUTF8(text, address, length + 1);
    const result = use(address, length);
    this.module._free(address);
    return result;
  }
}
