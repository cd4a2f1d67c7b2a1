// The licences of the packages that are bundled into dist/.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "rolldown";
import license, { type Dependency } from "rollup-plugin-license";

const found: Dependency[] = [];

/** A plug-in that writes dist/LICENSES.txt, for the packages of its bundle and of all those before it. */
export function licences(): Plugin {
  const output = (packages: Dependency[]): void => void found.push(...packages);
  const finder = (license as unknown as typeof license.default)({ thirdParty: { output } }) as Plugin;
  return { ...finder, writeBundle: () => writeFileSync("dist/LICENSES.txt", licencesText()) };
}

/** Packages with the same text share one copy of it. */
function licencesText(): string {
  const namesByText = new Map<string, Set<string>>();
  for (const { name, licenseText, noticeText } of found.toSorted((a, b) => (a.name! < b.name! ? -1 : 1))) {
    const text = [licenseText ?? licenceInReadme(name!), noticeText ?? ""].join("\n").trim();
    namesByText.set(text, (namesByText.get(text) ?? new Set<string>()).add(name!));
  }
  const notices = Array.from(namesByText, ([text, names]) => `${[...names].join(", ")}\n\n${text}\n`);
  return ["Packages that are bundled into these files.\n", ...notices].join(`\n${"-".repeat(80)}\n`);
}

/** seedrandom has no licence file. */
function licenceInReadme(name: string): string {
  const [text] = /^#* *licen[cs]e[^]*/im.exec(readFileSync(join("node_modules", name, "README.md"), "utf8")) ?? [];
  if (text === undefined) throw new Error(`${name} is bundled, but has no licence text`);
  return text;
}
