// A Python script's own modules are part of the bot, as a module's imports are, without being listed in `files`.
import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { DataFile } from "../source.js";

const IMPORT =
  /(?:^|[;:])[ \t]*(?:from[ \t]+([.\p{L}\p{N}_]+)[ \t]+)?import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\r\n#;])+)/gmu;

/** The dotted names that some source may import. In `from a import b`, `b` may be a module too. */
function importedBy(source: string): string[] {
  return [...source.replace(/^\ufeff/, "").matchAll(IMPORT)].flatMap(([, from, list]) => {
    const items = list!.replace(/#.*/g, "").split(",");
    const names = items.flatMap((item) => /[.\p{L}\p{N}_]+/u.exec(item)?.[0] ?? []);
    return from === undefined ? names : [from, ...names.map((name) => from.replace(/([^.])$/, "$1.") + name)];
  });
}

/** The Python files under `root` that a command's scripts, or the module after its `-m`, import, however indirectly. */
export function pythonImports(command: readonly string[], files: readonly DataFile[], root: string): DataFile[] {
  const found = new Map<string, DataFile>();
  const visit = (name: string, home: string): void => {
    const path = join(root, name);
    if (found.has(name) || name.startsWith("../") || !isFile(path)) return;
    found.set(name, { name, path });
    for (const dotted of importedBy(readFileSync(path, "utf8"))) follow(dotted, home, posix.dirname(name));
  };
  const follow = (dotted: string, home: string, here: string): void => {
    const dots = /^\.*/.exec(dotted)![0].length;
    let place = dots === 0 ? home : posix.join(here, "../".repeat(dots - 1));
    for (const step of dotted.slice(dots).split(".")) {
      place = posix.join(place, step);
      visit(`${place}.py`, home);
      visit(posix.join(place, "__init__.py"), home);
    }
  };

  for (const { name } of files) if (/\.py$/i.test(name)) visit(name, posix.dirname(name));
  const main = command[command.indexOf("-m") + 1];
  if (command.includes("-m") && main !== undefined) follow(`${main}.__main__`, ".", ".");
  return [...found.values()];
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
