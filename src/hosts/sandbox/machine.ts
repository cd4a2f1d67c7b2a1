// QuickJS's own memory limit does not hold, so each runtime has a WebAssembly instance to itself, with capped memory.
// It is driven through its C interface. All its state is then in that memory, and can be copied to another instance.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import variant from "@jitl/quickjs-wasmfile-release-sync";
import {
  type EmscriptenModuleLoader,
  EvalFlags,
  type JSValuePointer,
  newVariant,
  type QuickJSEmscriptenModule,
  type QuickJSFFI,
  type QuickJSSyncVariant,
} from "quickjs-emscripten-core";
import { reserving } from "../../base/wasm.js";

interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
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

const wasm = new WebAssembly.Module(
  readFileSync(createRequire(import.meta.url).resolve("@jitl/quickjs-wasmfile-release-sync/wasm")),
);

/** The address of a JavaScript value in a machine. */
export type Value = JSValuePointer;

/** All that a machine holds between two calls. Its values have the same addresses in any machine that is given it. */
export interface Image {
  readonly statics: Uint8Array;
  readonly heap: Uint8Array;
}

/** Who answers when a machine calls out. */
export interface Caller {
  /** QuickJS asks this every so many steps. */
  shouldStop(): boolean;
  /** A call to a function made by {@link Machine.newFunctions}. The machine takes over the value that this gives. */
  onCall(id: number, argument: Value): Value | undefined;
}

/** By the most bytes that they may hold. */
const spare = new Map<number, Machine[]>();

/** An instance of QuickJS with one context. Given the same image, any runs out of memory at the same step. */
export class Machine {
  /** Whether it has asked for more memory than it may have. */
  isFull = false;
  caller: Caller | null = null;
  private readonly runtime: ReturnType<QuickJSFFI["QTS_NewRuntime"]>;
  private readonly context: ReturnType<QuickJSFFI["QTS_NewContext"]>;
  /** Room for the addresses of two arguments. */
  private readonly addresses: number;

  /** A new machine or a used one: {@link restore} it before it runs a bot. */
  static async take(mostBytes: number): Promise<Machine> {
    const used = spare.get(mostBytes)?.pop();
    if (used) return used;
    const wasmMemory = reserving(
      () =>
        new WebAssembly.Memory({
          initial: FIRST_BYTES / PAGE_BYTES,
          maximum: Math.ceil(mostBytes / PAGE_BYTES),
        }),
    );
    const build = newVariant(variant as unknown as QuickJSSyncVariant, { wasmModule: wasm, wasmMemory });
    const load = (await build.importModuleLoader()) as EmscriptenModuleLoader<QuickJSEmscriptenModule>;
    const module = await load();
    return new Machine(module, new (await build.importFFI())(module), wasmMemory, mostBytes);
  }

  private constructor(
    private readonly module: QuickJSEmscriptenModule,
    private readonly c: QuickJSFFI,
    memory: Memory,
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
      shouldInterrupt: () => (this.caller?.shouldStop() ? 1 : 0),
      callFunction: (_async, _context, _this, count, list, id) => {
        const argument = count > 0 ? c.QTS_ArgvGetJSValueConstPointer(list, 0) : c.QTS_GetUndefined();
        return this.caller?.onCall(id, argument as unknown as Value) ?? (0 as Value);
      },
      freeHostRef() {},
      // The runtime has no module loader, and so never calls these.
      loadModuleSource: () => 0 as never,
      normalizeModule: () => 0 as never,
    };
    this.runtime = c.QTS_NewRuntime();
    c.QTS_RuntimeSetMaxStackSize(this.runtime, STACK_BYTES);
    c.QTS_RuntimeEnableInterruptHandler(this.runtime);
    this.context = c.QTS_NewContext(this.runtime, 0 as never);
    this.addresses = this.allocate(8);
  }

  /** Its image, or `null` if it has outgrown a new machine. */
  save(): Image | null {
    if (this.hasGrown()) return null;
    const bytes = this.module.HEAPU8;
    const end = new DataView(bytes.buffer).getUint32(HEAP_END_AT, true);
    return { statics: bytes.slice(0, STATIC_BYTES), heap: bytes.slice(HEAP_START, end) };
  }

  /** Becomes what the image was. Nothing that it held before can be reached. */
  restore({ statics, heap }: Image): void {
    this.module.HEAPU8.set(statics);
    this.module.HEAPU8.set(heap, HEAP_START);
  }

  /** Keeps it for another player, which is much cheaper than making one. */
  release(): void {
    this.caller = null;
    // Memory cannot shrink, so one that has grown is left to the garbage collector.
    if (!this.hasGrown()) spare.set(this.mostBytes, [...(spare.get(this.mostBytes) ?? []), this]);
  }

  /** Runs code in strict mode. `value` is a script's last value or a module's exports, unless it threw. */
  evaluate(code: string, name: string, type: "script" | "module"): { value: Value; threw: boolean } {
    const flags = type === "module" ? EvalFlags.JS_EVAL_TYPE_MODULE : EvalFlags.JS_EVAL_FLAG_STRICT;
    const value = this.withText(code, (text, length) =>
      this.c.QTS_Eval(this.context, text, length, name, 0 as never, flags as never),
    );
    const error = this.c.QTS_ResolveException(this.context, value);
    if (error !== 0) this.free(value);
    return error === 0 ? { value, threw: false } : { value: error, threw: true };
  }

  /** Calls a function, and frees its arguments. */
  call(callee: Value, first: Value, second: Value): Value {
    this.writeAddress(0, first);
    this.writeAddress(4, second);
    const result = this.c.QTS_Call(this.context, callee, this.c.QTS_GetUndefined(), 2, this.addresses as never);
    this.free(first);
    this.free(second);
    return result;
  }

  /** Reads the result of a call, and frees it. It is NaN if the call threw. */
  takeNumber(result: Value): number {
    const error = this.c.QTS_ResolveException(this.context, result);
    const number = error === 0 ? this.c.QTS_GetFloat64(this.context, result) : NaN;
    if (error !== 0) this.free(error);
    this.free(result);
    return number;
  }

  hasJobs(): boolean {
    return this.c.QTS_IsJobPending(this.runtime) !== 0;
  }

  /** Runs up to so many of the jobs that promises have queued. */
  runJobs(most: number): void {
    this.free(this.c.QTS_ExecutePendingJob(this.runtime, most, this.addresses as never));
  }

  /** An object with a function for each name, whose `id` is its place among them, from 1. */
  newFunctions(names: readonly string[]): Value {
    const { c, context } = this;
    const object = c.QTS_NewObject(context);
    names.forEach((name, index) =>
      c.QTS_SetProp(
        context,
        object,
        this.newText(name),
        c.QTS_NewFunction(context, name, 1, false, (index + 1) as never),
      ),
    );
    return object;
  }

  newNumber(number: number): Value {
    return this.c.QTS_NewFloat64(this.context, number);
  }

  newText(text: string): Value {
    return this.withText(text, (address) => this.c.QTS_NewString(this.context, address));
  }

  /** An `ArrayBuffer` with a copy of these bytes. */
  newBuffer(bytes: Uint8Array): Value {
    const address = this.allocate(bytes.length);
    this.module.HEAPU8.set(bytes, address);
    return this.c.QTS_NewArrayBuffer(this.context, address as never, bytes.length);
  }

  readText(value: Value): string {
    const address = this.c.QTS_GetString(this.context, value);
    const text = this.module.UTF8ToString(address);
    this.c.QTS_FreeCString(this.context, address);
    return text;
  }

  private hasGrown(): boolean {
    return this.isFull || this.module.HEAPU8.length > FIRST_BYTES;
  }

  private allocate(bytes: number): number {
    const address = this.module._malloc(bytes);
    if (address === 0) throw new RangeError("the sandbox's memory is full");
    return address;
  }

  private free(value: Value): void {
    this.c.QTS_FreeValuePointer(this.context, value);
  }

  private writeAddress(offset: number, address: number): void {
    for (let byte = 0; byte < 4; byte++) this.module.HEAPU8[this.addresses + offset + byte] = address >> (8 * byte);
  }

  private withText<T>(text: string, use: (address: never, length: number) => T): T {
    const length = this.module.lengthBytesUTF8(text);
    const address = this.allocate(length + 1) as never;
    this.module.stringToUTF8(text, address, length + 1);
    const result = use(address, length);
    this.module._free(address);
    return result;
  }
}
