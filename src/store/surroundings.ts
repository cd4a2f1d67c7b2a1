// What a bot's play can hang on that no run stores: its packages, and files that it looked for and did not find.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileAt, statOf } from "../files/paths.js";
import { hostOf } from "../hosts/host.js";
import type { PackedBot } from "../hosts/packed.js";

const SCRIPT = /\.(py|[cm]?[jt]s|sh|rb)$/;
const QUOTED = /(["'`])([^"'`\n]{1,200})\1/g;
const NPM_PACKAGE = /^(?:razz-package:)?(@[\w.-]+\/[\w.-]+|\w[\w.-]*)/;
const PYTHON_IMPORT = /^\s*(?:from|import)\s+(\w[\w, ]*)/gm;

/**
 * Whether a package that the bot names has changed since a time, in milliseconds since 1970, or a file that it names
 * has appeared. It errs towards yes, which only costs play.
 */
export function surroundingsChanged(bot: PackedBot, since: number): boolean {
  const scripts = Object.entries({ ...bot.found, ...bot.files }).filter(([name]) => SCRIPT.test(name));
  const text = [bot.code, ...scripts.map(([, bytes]) => new TextDecoder().decode(bytes))].join("\n");
  const quoted = [...new Set(Array.from(text.matchAll(QUOTED), (match) => match[2]!))];
  const home = resolve(bot.root, dirname(bot.main));

  const known = new Set(Object.keys({ ...bot.sources, ...bot.files, ...bot.found }).map((n) => resolve(bot.root, n)));
  const isNew = (path: string): boolean => {
    const stats = known.has(path) ? undefined : fileAt(path);
    return stats !== undefined && (stats.birthtimeMs || stats.ctimeMs) > since;
  };
  const folders = new Set([home, bot.root, bot.cwd, ...scripts.map(([name]) => resolve(bot.root, dirname(name)))]);
  const opensFiles = hostOf(bot).opensOwnFiles || /\b(fs|require|import)\b/.test(text);
  if (opensFiles && [...folders].some((folder) => quoted.some((name) => isNew(resolve(folder, name))))) return true;

  const npmNames = quoted.flatMap(
    (each) => NPM_PACKAGE.exec(each.replaceAll("%40", "@").replaceAll("%2F", "/"))?.[1] ?? [],
  );
  const pythonNames = Array.from(text.matchAll(PYTHON_IMPORT), (match) => match[1]!.split(/[ ,]+/)).flat();
  const places = [
    ...ancestorsOf(home).map((folder) => ({ folder: join(folder, "node_modules"), names: npmNames })),
    ...sitePackagesOf(bot).map((folder) => ({ folder, names: pythonNames.flatMap((name) => [name, `${name}.py`]) })),
  ];
  const isChanged = (path: string): boolean => (statOf(path)?.ctimeMs ?? 0) > since;
  return places.some(({ folder, names }) => {
    const used = names
      .filter((name) => name !== "" && !/^razz[-_]arena/.test(name))
      .map((name) => join(folder, name))
      .filter((path) => statOf(path));
    // Any install may have changed what those packages use in turn.
    const installs = [folder, join(folder, ".package-lock.json")];
    return used.length > 0 && [...installs, ...used.flatMap(filesUnder)].some(isChanged);
  });
}

function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}

function filesUnder(path: string): string[] {
  const names = fileAt(path) ? [""] : readdirSync(path, { recursive: true, encoding: "utf8" });
  return names
    .filter((name) => !name.includes("__pycache__"))
    .flatMap((name) => (fileAt(join(path, name)) ? join(path, name) : []));
}

const askedPythons = new Map<string, string[]>();

function sitePackagesOf({ command: [program = ""], root, kind }: PackedBot): string[] {
  // A stranger's program is never run in the open, whatever it is called.
  const isOrganisers = !hostOf({ kind }).isUntrusted || basename(program) === program;
  if (!/^python[\d.]*(\.exe)?$/.test(basename(program)) || !isOrganisers) return [];
  const python = basename(program) === program ? program : resolve(root, program);
  if (!askedPythons.has(python)) {
    const ask = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";
    const { stdout } = spawnSync(python, ["-I", "-c", ask], { encoding: "utf8", timeout: 10_000 });
    askedPythons.set(python, stdout?.split(/\r?\n/).filter(Boolean) ?? []);
  }
  return askedPythons.get(python)!;
}
