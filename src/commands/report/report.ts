import { join } from "node:path";
import { holdsOtherWork, writeFileWhole } from "../../files/write.js";
import { sha256 } from "../../hosts/packed.js";
import type { PlayOptions } from "../../pool/play-options.js";
import { PAGE_START } from "./html.js";

/** Which page {@link report} makes, and where it writes it. */
export interface ReportOptions extends PlayOptions {
  /** A file to write the page to, whole or not at all. It may be empty, or an earlier report. */
  readonly out?: string | undefined;
  /** Overwrites that file, whatever it holds. */
  readonly force?: boolean | undefined;
  /** An entry's name: makes the page that is safe to send to its author, in place of the whole run's. */
  readonly for?: string | undefined;
  /** Shows a contest's seed, its biggest hands and its entries' errors, as for any other run. */
  readonly reveal?: boolean | undefined;
}

function writePage(path: string, page: string, { force = false }: ReportOptions): Promise<void> {
  const mayReplace = force || !holdsOtherWork(path, (text) => text.startsWith(PAGE_START));
  return writeFileWhole(path, mayReplace, (write) => write(page));
}

/** The report of a results folder, as the HTML of one page that works offline. It runs the stored bots. */
export async function report(run: string, options: ReportOptions = {}): Promise<string> {
  const page =
    options.for === undefined
      ? (await import("./sections.js")).pageOf(await (await import("./data.js")).reportData(run, options))
      : (await (await import("./entrant.js")).entrantPages(run, options)).get(options.for)!;
  if (options.out !== undefined) await writePage(options.out, page, options);
  return page;
}

/** @internal A name as a file's, on any system. Two names that differ only in case do not share one. */
export function pageName(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_-]+/gu, "-")
    .slice(0, 48);
  return `${plain === name ? name : `${plain}-${sha256(name).slice(0, 6)}`}.html`;
}

/** Writes each entry's own page into the folder `out`, and gives the files by the entries' names. */
export async function reportForAll(
  run: string,
  options: Omit<ReportOptions, "for"> & { readonly out: string },
): Promise<Record<string, string>> {
  const pages = await (await import("./entrant.js")).entrantPages(run, { ...options, for: undefined });
  const fileOf = (name: string): string => join(options.out, pageName(name));
  for (const [name, page] of pages) await writePage(fileOf(name), page, options);
  return Object.fromEntries([...pages.keys()].map((name) => [name, fileOf(name)]));
}
