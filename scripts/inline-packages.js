// Three of our modules rest on packages of hundreds of small files, which take Node longer to load than a short run
// takes to play. This bundles those packages into the modules' compiled files, and lists their licences.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

/** With `withFolder`, the rest of the module's folder is taken in too, since that is where the packages are imported. */
const MODULES = [
  { name: "experiment/load.js", withFolder: true },
  { name: "stats/interval.js" },
  { name: "game/keys.js" },
];

export async function inlinePackages(root) {
  const inputs = await Promise.all(MODULES.map((module) => inline(root, module)));
  const packages = new Set(inputs.flat().flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const byLicence = new Map();
  for (const folder of [...packages].toSorted((a, b) => (a < b ? -1 : 1))) {
    const text = licenceOf(join(root, folder));
    byLicence.set(text, [...(byLicence.get(text) ?? []), folder.replace(/^.*node_modules\//, "")]);
  }
  const notices = Array.from(byLicence, ([text, names]) => `${names.join(", ")}\n\n${text}`);
  writeFileSync(
    join(root, "dist/LICENSES.txt"),
    ["Packages that are bundled into these files.\n", ...notices].join(`\n${"-".repeat(80)}\n`),
  );
}

async function inline(root, { name, withFolder }) {
  const path = join(root, "dist", name);
  const leaveOurOwn = ({ path: imported, importer }) =>
    dirname(importer) === dirname(path) && !(withFolder && imported.startsWith("./")) ? { external: true } : null;
  const { metafile } = await build({
    entryPoints: [path],
    outfile: path,
    absWorkingDir: root,
    allowOverwrite: true,
    bundle: true,
    format: "esm",
    // The packages' builds for browsers are ES modules, or at least need no `require`.
    platform: "browser",
    external: ["node:*"],
    target: "es2023",
    legalComments: "none",
    metafile: true,
    plugins: [{ name: "leave-our-own", setup: (bundler) => bundler.onResolve({ filter: /^\./ }, leaveOurOwn) }],
  });
  return Object.keys(metafile.inputs).filter((input) => !input.startsWith("(disabled)"));
}

/** A package with no licence file has its licence at the end of its README. */
function licenceOf(folder) {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file ?? "README.md"), "utf8");
  return file ? text : text.slice(text.search(/^#* *licen[cs]e/im));
}
