// Whose a file is: the project's, or that of the system, an interpreter or an installed package.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { fileAt, isWithin, nameFrom, packagePath, pathInside } from "../files/paths.js";
import type { PackedBot } from "./packed.js";

const PACKAGES = /^(node_modules|(site|dist)-packages|__pycache__|.*\.(dist|egg)-info)$/;
const IN_PACKAGE = /^(.*[\\/])?(node_modules[\\/](@[^\\/]+[\\/])?|(site|dist)-packages[\\/])[^\\/]+/;
const SYSTEM =
  /^(\/(proc|sys|dev|run|etc|s?bin|lib\w*|usr(?!\/src)|nix|snap|var\/(lib|cache|db)|opt\/(homebrew|hostedtoolcache|local)|System|Library|Applications|private\/(etc|var\/db))\/|\w:\\(Windows|Program ?(Files|Data)[^\\]*)\\)/;
/** The folders of a home in which tools keep themselves, their settings and their downloads. */
const TOOLS =
  /^(\.(cache|config|local|pyenv|nvm|asdf|volta|cargo|rustup|m2|gradle|sdkman|dotnet|julia|keras|matplotlib|nv)|Library|AppData)\//;
/** What of the arena a bot loads. */
export const ARENA: readonly string[] = ["dist/", "clients/"].map(packagePath);

/** The repository that holds a folder, or else the folder. */
export function projectOf(root: string): string {
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return root;
}

/** A commit's copy has no repository. */
export function projectOfBot({ root, checkout }: Pick<PackedBot, "root" | "checkout">): string {
  return checkout?.copy ?? projectOf(root);
}

/** Whether a folder is a virtual environment, or one of conda's. */
export function isEnvironment(folder: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark)));
}

/** Whether a file came with the system, a tool or a package, as seen from the bot in `root`. */
export function isInstalled(path: string, root: string): boolean {
  const steps = nameFrom(root, path).split("/");
  if (steps.some((step) => PACKAGES.test(step)) || ARENA.some((folder) => path.startsWith(folder))) return true;
  let folder = dirname(path);
  for (; !isWithin(folder, root) && folder !== dirname(folder); folder = dirname(folder)) {
    if (isEnvironment(folder)) return true;
  }
  // A project may itself lie in such a place. The folder that it shares with the file then does too.
  const isForTools = (each: string): boolean => SYSTEM.test(each) || TOOLS.test(nameFrom(homedir(), each));
  return isForTools(path) && !(isForTools(join(folder, "_")) && isWithin(projectOf(root), path));
}

/** The folder of the installed package that holds a path, if one does. A module of one file is its own. */
export function packageOf(path: string): string | undefined {
  return IN_PACKAGE.exec(path)?.[0];
}

/** The file that a command's first word means, if it is a bare name. */
export function programOnPath(word = ""): string | undefined {
  if (word === "" || /[\\/]/.test(word)) return undefined;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.flatMap((folder) => [join(folder, word), join(folder, `${word}.exe`)]).find(fileAt);
}

/** Whether a name has a hidden file or folder in it. */
export function isHidden(name: string): boolean {
  return /(^|\/)\.(?!\.?(\/|$))/.test(name);
}

/** A folder, and the copy that stands in for it. */
export type Move = readonly [from: string, to: string];

/** Where a bot in a copy should meet a path, by whatever link it came to it. Installed packages stay where they are. */
export function movedTo([from, to]: Move, path: string): string {
  const moved = (each: string): string => {
    const steps = isWithin(to, each) ? undefined : pathInside(from, each);
    return steps === undefined || packageOf(steps) !== undefined ? each : join(to, steps);
  };
  const [there, real] = [moved(path), realPathOf(moved(path))];
  return moved(real) === real ? there : moved(real);
}

/** The path that one in a copy stands for. */
export function movedBack([from, to]: Move, path: string): string {
  const steps = pathInside(to, path);
  return steps === undefined ? path : join(from, steps);
}

/** A path with its links followed, as far as it exists. */
function realPathOf(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}
