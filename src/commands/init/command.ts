import { command, JSON_FLAG, printResult } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { printable, shellWord, wrap } from "../../output/text.js";
import type { InitOptions, Project } from "./init.js";

export default command({
  usage: "init [dir]",
  summary: "start a bot project, with a config, a test and a CI job; it overwrites nothing",
  example: "razz init my-bot",
  action: initCommand,
})
  .option("--python", "write the bot in Python")
  .option("--c", "write the bot in C, with a client of the protocol")
  .option("--llm", "write a bot that asks a language model, at an OpenAI-compatible endpoint")
  .option("--rl", "write a Python script that trains a network, and the bot that plays it")
  .option(...JSON_FLAG);

async function initCommand(folder = ".", flags: InitOptions & { json?: boolean } = {}): Promise<Exit> {
  const { init } = await import("./init.js");
  const project = await init(folder, flags);
  printResult(flags, project, () => formatProject(project, folder));
  return Exit.Done;
}

/** `typed` is the folder as the user named it. */
function formatProject({ folder, written, kept, tarball, prepare, test, variables }: Project, typed: string): string {
  const list = (title: string, items: readonly string[]): string[] =>
    items.length === 0 ? [] : [[title, ...items.map((item) => `  ${printable(item)}`)].join("\n")];
  const ownManifest = kept.includes("package.json");
  return [
    ...list(`Wrote, in ${printable(folder)}:`, written),
    ...list("Already there, and left alone:", kept),
    ...list("Next:", [
      ...(typed === "." ? [] : [`cd ${shellWord(typed.replace(/^-/, "./-"))}`]),
      ...prepare,
      ownManifest ? test : "npm test",
      // The doctor makes thousands of calls, which a model charges for.
      variables.length > 0
        ? `export ${variables.map((name) => `${name}=…`).join(" ")}  # and name the model in experiment.yaml`
        : "npx razz doctor experiment.yaml",
      "npx razz run experiment.yaml",
    ]),
    wrap(
      ownManifest
        ? `Unless your package.json has razz-arena already, add it for CI and other machines: npm install --save-dev ./${tarball}`
        : `Commit ${tarball} with the rest: in CI and on other machines, npm install takes Razz Arena from it.`,
    ),
  ].join("\n\n");
}
