// Where a config comes from: a file or an object.
import { basename, dirname, parse, resolve } from "node:path";
import { InputError } from "../base/errors.js";
import { findPath, similarFile, statOf } from "../files/paths.js";
import { refuseSiteText } from "../formats/phh.js";
import { readConfigText } from "./config-file.js";
import type { Config, Overrides } from "./config.js";
import { type Home, takeName } from "./entries.js";
import { formatPath, Problems } from "./problems.js";
import { readYaml } from "./yaml-source.js";

/** Files that are given in a config's place by mistake, where errors of YAML would only puzzle. */
const NOT_CONFIGS: readonly (readonly [RegExp, (path: string) => string])[] = [
  [/\.[cm]?[jt]s$/i, (path) => `a bot, not a config. List it in a YAML file: "bots: [${path}, builtin:tight]"`],
  [
    /\.py$/i,
    (path) => `a bot, not a config. List it in a YAML file: "bots: [{ command: [python3, ${path}] }, builtin:tight]"`,
  ],
  [/\.phhs?$/i, () => "a hand history, not a config. Give it to razz verify or razz replay"],
];

/** A config that is not yet checked. */
interface Source extends Home {
  readonly value: unknown;
  readonly name: string;
  readonly problems: Problems;
}

export function sourceOf(config: string | Config, overrides: Overrides): Source {
  return typeof config === "string" ? fileSource(config) : objectSource(config, overrides);
}

function fileSource(text: string): Source {
  if (text.trim() === "") throw new InputError("the config's path is empty. Name a YAML file, such as experiment.yaml");
  const file = findPath(text, process.cwd());
  if (!statOf(file)) throw new InputError(`${text}: there is no such config file${similarFile(file)}`);
  const advice = NOT_CONFIGS.find(([ending]) => ending.test(file))?.[1];
  if (advice) throw new InputError(`${text} is ${advice(text)}`);
  const name = takeName(parse(file).name, new Set());
  // A pipe has no folder of its own.
  const root = statOf(file)!.isFile() ? dirname(file) : process.cwd();
  const looked = root === dirname(file) ? `beside ${basename(file)}` : `in ${root}`;
  return { ...readYaml(refuseSiteText(readConfigText(file, text), `${text}: `), text), name, root, looked };
}

function objectSource(value: unknown, { root: folder = ".", place }: Overrides): Source {
  const root = resolve(folder);
  const problems = new Problems((path) => ({ text: place ?? (formatPath(path) || "config"), offset: 0 }));
  return { value, name: "experiment", root, looked: `in ${root}`, problems };
}
