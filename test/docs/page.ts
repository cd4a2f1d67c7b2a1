// Follows a page of the docs as a reader would, with the checkout at ~/razz-arena and no network.
import { spawnSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { folder, read, ROOT, write } from "../razz.js";

/** A reader's environment: nothing of the npm or git that runs the tests, and no way to a registry. */
export function readersEnvironment() {
  const home = folder({
    ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
  });
  symlinkSync(ROOT, join(home, "razz-arena"));
  const PATH = process.env.PATH.split(":")
    .filter((path) => !path.includes("node_modules/.bin"))
    .join(":");
  return { PATH, HOME: home, NO_COLOR: "1" };
}

/** Runs a script that must succeed, and gives what it printed. */
export function shell(script, cwd, env) {
  const { status, stdout, stderr } = spawnSync("bash", ["-ec", script], { cwd, env, encoding: "utf8" });
  expect(status, `${script}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

export function page(name) {
  return read(ROOT, "docs", name);
}

/** The pages that begin as a walk-through, and the heading at which it ends, if it does. */
const WALK_THROUGHS = {
  "getting-started.md": null,
  "bots.md": null,
  "testing-bots.md": "## razz exploit",
  "search.md": "## In Python",
  "training.md": null,
  "models.md": "## Batches",
};

/** A page's walk-through, which is followed word for word, and the rest, whose examples run in a sample project. */
export function partsOf(name) {
  const text = page(name);
  if (!(name in WALK_THROUGHS)) return { walkThrough: "", rest: text };
  const [walkThrough, rest = ""] = WALK_THROUGHS[name] ? text.split(`\n${WALK_THROUGHS[name]}\n`) : [text];
  return { walkThrough, rest };
}

/**
 * Takes the code blocks in order. One with a title is a file to write, `sh` is run, and `text` must be in what the last
 * commands printed. It gives the folder that the reader ends in, the files written and all that was printed.
 */
export function follow(text, cwd = folder()) {
  const env = readersEnvironment();
  const files = [];
  const printed = [];
  for (const [block, language, title, body] of text.matchAll(/^```(\w*)(?: title="(.+)")?\n([^]*?)^```$/gm)) {
    if (title) {
      write(cwd, { [title]: body });
      files.push(title);
    } else if (language === "sh") {
      printed.push(shell(`${body}echo; pwd`, cwd, env));
      cwd = printed.at(-1).trimEnd().split("\n").at(-1);
    } else if (language === "text") expect(printed.at(-1)).toContain(body);
    else throw new Error(`nothing checks this example:\n${block}`);
  }
  return { cwd, env, files, printed: printed.join("") };
}
