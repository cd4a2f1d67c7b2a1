// Compiles each file of assembly/ into assets/, in base 64. Those files are kept in git, so a build needs no compiler.
import { writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";
import { PACKAGE_ROOT, packagePath } from "#src/files/paths.js";

/**
 * Each has all its pages of 64 kB from the start. Growing a memory detaches its buffer, and once any buffer on a thread
 * has been detached, V8 checks for that at every use of every typed array.
 */
const PROGRAMS = [
  { name: "shuffle", pages: 1 },
  { name: "try-ranks", pages: 30 },
];

const flags = ["-O3", "--enable", "simd", "--runtime", "stub", "--noAssert", "--baseDir", PACKAGE_ROOT];
for (const { name, pages } of PROGRAMS) {
  const source = `tools/build/assembly/${name}.ts`;
  let wasm = Buffer.alloc(0);
  const { error } = await asc.main([source, "--outFile", `${name}.wasm`, "--initialMemory", String(pages), ...flags], {
    stderr: process.stderr,
    writeFile: (_, bytes) => void (wasm = Buffer.from(bytes)),
  });
  if (error) process.exit(1);
  writeFileSync(packagePath(`assets/${name}.wasm.json`), `"${wasm.toString("base64")}"\n`);
}
