import { readFileSync } from "node:fs";
import { parse, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { fileAt } from "../files/paths.js";
import { bundle } from "./bundle.js";
import { LoadFailure } from "./hosted.js";
import { type PackedBot, sha256 } from "./packed.js";

/** A stored bot with what was left out of its folder, from where that was found. It must be as it was. */
export async function withWithheld(bot: PackedBot): Promise<PackedBot> {
  const { root, main, kind, sources } = bot;
  const gone = (name: string): LoadFailure =>
    new LoadFailure(`${name} was not stored, since it may hold a key, and it is no longer as it was`);
  const files = Object.entries(bot.withheld).map(([name, hash]) => {
    const bytes = fileAt(resolve(root, name)) && readFileSync(resolve(root, name));
    if (bytes && sha256(bytes) === hash) return [name, bytes] as const;
    throw gone(name);
  });
  const whole = { ...bot, files: { ...bot.files, ...Object.fromEntries(files) } };
  if (main === "" || bot.code !== "") return whole;
  const made = await bundle(resolve(root, main), root, {
    confinement: kind === "sandbox" ? parse(root).root : undefined,
  });
  if (!isDeepStrictEqual(made.sources, sources)) throw gone("its code");
  return { ...whole, ...made };
}
