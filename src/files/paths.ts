// Where files are: the package's own, and the one that a path means, on whichever system it was typed.
import { accessSync, constants, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from "node:path";
import type Picomatch from "picomatch";
import { attempt, InputError } from "../base/errors.js";
import { nearest } from "../base/spelling.js";

/** It is found by name, whichever of the bundles is running. */
const MANIFEST = createRequire(import.meta.url).resolve("razz-arena/package.json");

export const PACKAGE_ROOT = dirname(MANIFEST);
export const VERSION = (JSON.parse(readFileSync(MANIFEST, "utf8")) as { version: string }).version;

export function packagePath(name: string): string {
  return join(PACKAGE_ROOT, name);
}

/** What is at a path, or `undefined` if nothing can be reached there. */
export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** The same, for a regular file alone. */
export function fileAt(path: string): Stats | undefined {
  const stats = statOf(path);
  return stats?.isFile() ? stats : undefined;
}

/** The text of a file, or `undefined` if it cannot be read. */
export function textAt(path: string): string | undefined {
  return attempt(() => readFileSync(path, "utf8"));
}

export function isReadable(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

/** A path with its links followed, if it exists. */
export function realPath(path: string): string {
  return statOf(path) ? realpathSync(path) : path;
}

/** The way from one path to another, with forward slashes. */
export function nameFrom(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** The same, if the path is the folder or is inside it. */
export function pathInside(folder: string, path: string): string | undefined {
  const name = nameFrom(folder, path);
  return name.split("/")[0] === ".." || isAbsolute(name) ? undefined : name;
}

export function isWithin(folder: string, path: string): boolean {
  return pathInside(folder, path) !== undefined;
}

/** Orders text by code point, which is the order of its UTF-8 bytes, however its accents are composed. */
function byCodePoint(a: string, b: string): number {
  const compare = (x: string, y: string): number => Buffer.compare(Buffer.from(x), Buffer.from(y));
  return compare(a.normalize(), b.normalize()) || compare(a, b);
}

/** The names in a folder, in an order that does not depend on the file system. None if it cannot be read. */
export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder).sort(byCodePoint)) ?? [];
}

/** With forward slashes, and `~` as the home folder. */
function portable(text: string): string {
  return text.replaceAll("\\", "/").replace(/^~(?=\/|$)/, () => homedir());
}

/** A child of a folder, whether its accents are stored composed or apart. */
function childOf(folder: string, name: string): string {
  if (statOf(join(folder, name))) return join(folder, name);
  return join(folder, namesIn(folder).find((each) => each.normalize() === name.normalize()) ?? name);
}

/** The absolute path that this text means. There may be nothing there. */
export function findPath(text: string, root: string): string {
  if (statOf(resolve(root, text))) return resolve(root, text);
  const path = resolve(root, portable(text));
  const top = parse(path).root;
  return path.slice(top.length).split(sep).reduce(childOf, top);
}

/** A hint to end a message with, if a file beside this missing one has nearly its name. */
export function similarFile(path: string): string {
  const others = namesIn(dirname(path)).filter((name) => name !== basename(path));
  // Without their endings, which would make any two short names look alike.
  const stems = others.map((name) => parse(name).name);
  const stem = nearest(parse(path).name, stems);
  const alike = others.filter((_, at) => stems[at] === stem);
  const near = alike.find((name) => parse(name).ext === parse(path).ext) ?? alike[0];
  return near === undefined ? "" : `. Did you mean ${near}?`;
}

/** A path that a glob matched, and what each `*` stood for. */
export interface GlobMatch {
  readonly path: string;
  readonly stars: readonly string[];
}

/** Matches one name, and captures what each `*` stood for. Every other sign stands for itself. */
function patternOf(segment: string): RegExp {
  // Few configs have a glob, so the others do not wait for this.
  const { makeRe } = createRequire(import.meta.url)("picomatch") as typeof Picomatch;
  return makeRe(segment.normalize().replace(/[!"$()+?@[\]^{|}]/g, "\\$&"), { capture: true, fastpaths: false });
}

/** The files that a glob matches, sorted folder by folder. `*` stays inside one name, and skips hidden ones. */
export function expandGlob(glob: string, root: string): GlobMatch[] {
  if (glob.includes("**")) throw new InputError(`${glob}: "**" is not supported. Write one * for each folder level`);
  const segments = portable(glob).split("/");
  // The root is never part of the pattern: its own name may hold a star.
  const firstStar = segments.findIndex((segment) => segment.includes("*"));
  const fixed = segments.splice(0, firstStar).map((segment) => `${segment}/`);
  let matches: GlobMatch[] = [{ path: findPath(fixed.join(""), root), stars: [] }];
  for (const segment of segments) {
    matches = matches.flatMap(({ path, stars }) => {
      if (!segment.includes("*")) return [{ path: childOf(path, segment), stars }];
      const pattern = patternOf(segment);
      return namesIn(path).flatMap((name) => {
        const more = pattern.exec(name.normalize())?.slice(1);
        return more ? [{ path: join(path, name), stars: [...stars, ...more] }] : [];
      });
    });
  }
  return matches.filter(({ path }) => fileAt(path));
}
