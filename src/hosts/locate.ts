// From a place in a bot's bundle to the file that it came from.
import { SourceMap, type SourceMapPayload } from "node:module";
import { attempt } from "../base/errors.js";
import { API_NAMESPACE, type PackedBot } from "./packed.js";
import { packageOf } from "./project.js";

type Mapped = Pick<PackedBot, "sourceMap">;

interface Frame {
  readonly file: string;
  /** Both count from 0. */
  readonly line: number;
  readonly column: number;
  readonly source: string;
}

/** By the text of a bot's own map. */
const maps = new Map<string, SourceMap>();

/** Says that a bot runs as another bundle than its own. */
export function useSourceMap(bot: Mapped, sourceMap: string): void {
  maps.set(bot.sourceMap, new SourceMap(JSON.parse(sourceMap) as SourceMapPayload));
}

function mapOf(bot: Mapped): SourceMap {
  if (!maps.has(bot.sourceMap)) useSourceMap(bot, bot.sourceMap);
  return maps.get(bot.sourceMap)!;
}

/** The stack of whatever a bot threw, if it has one. */
export function stackOf(error: unknown): string {
  return attempt(() => String((error as Error).stack)) ?? "";
}

/** The places in bundled files that a stack passes through, from the innermost. `script` is the bundle's name in it. */
export function framesIn(stack: string, bot: Mapped, script: string): Frame[] {
  if (bot.sourceMap === "") return [];
  return stack
    .split(`${script}:`)
    .slice(1)
    .flatMap((rest) => {
      const [, line, column = 1000] = /^(\d+)(?::(\d+))?/.exec(rest) ?? [];
      if (line === undefined) return [];
      const place = mapOf(bot).findEntry(Number(line) - 1, Number(column) - 1);
      if (!("originalSource" in place) || place.originalSource.startsWith(`${API_NAMESPACE}:`)) return [];
      const { originalSource: source, originalLine, originalColumn } = place;
      // A source map names its files as URLs.
      const file = decodeURIComponent(source.replace(/%(?![0-9a-f]{2})/gi, "%25"));
      return { file, line: originalLine, column: originalColumn, source };
    });
}

/** The innermost place in a bot's own source that a stack passes through, and that line: `mine.ts:7:5: return x.y;` */
export function locate(stack: string, bot: PackedBot, script: string): string | null {
  const frame = framesIn(stack, bot, script).find(({ file }) => packageOf(file) === undefined);
  if (!frame) return null;
  const { sources, sourcesContent } = mapOf(bot).payload;
  const line = sourcesContent[sources.indexOf(frame.source)]?.split(/\r\n?|\n/)[frame.line] ?? "";
  // The bundler may have put a declaration of its own at the start of the first line.
  const added = /^("use strict";)?const __razzFile = .*?"\);/.exec(line)?.[0].length ?? 0;
  return `${frame.file}:${frame.line + 1}:${frame.column - added + 1}: ${line.slice(added).trim().slice(0, 160)}`;
}

/** The text of each file in a bundle that is no package's. */
export function ownSources(bot: PackedBot): string[] {
  const { sources, sourcesContent } = mapOf(bot).payload;
  return sourcesContent.filter((_, at) => packageOf(sources[at]!) === undefined);
}
