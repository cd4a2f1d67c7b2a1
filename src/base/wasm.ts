import { Outage } from "./errors.js";

// TypeScript has these types only along with those of a browser.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: unknown };
};

/** What every program of tools/build/assembly exports. */
export interface WasmProgram {
  readonly memory: { readonly buffer: ArrayBuffer };
}

/** An exported place in a program's memory. */
export interface WasmAddress {
  readonly value: number;
}

/** Makes something that has a WebAssembly memory, for which Node reserves gigabytes of addresses. */
export function reserving<T>(make: () => T): T {
  try {
    return make();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    const advice = "Under ulimit -v, lift that limit, or set NODE_OPTIONS=--disable-wasm-trap-handler";
    throw new Outage(`this machine refuses the memory that the arena needs (${error.message}). ${advice}`);
  }
}

/** Starts a program that `npm run assemble` has written in base 64. */
export function startWasm(text: string): WasmProgram {
  const bytes = Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  return reserving(() => new WebAssembly.Instance(new WebAssembly.Module(bytes))).exports as WasmProgram;
}
