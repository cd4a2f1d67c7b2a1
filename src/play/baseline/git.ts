// What a baseline asks of git. Only a fetch in CI writes to the repository.
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { InputError, Interrupted, messageOf, option } from "../../base/errors.js";

/** Settings that would leave files out, or have git write or run something beside our own index. */
const SETTINGS = ["sparseCheckout", "splitIndex", "fsmonitor"].flatMap((name) => ["-c", `core.${name}=false`]);

/** Runs git with no shell. `index` is an index file to use in place of the repository's. */
export function git(
  folder: string,
  args: readonly string[],
  index?: string,
): { ok: boolean; out: string; cause: string } {
  // A hook's environment points at its own repository, whichever folder git is run in.
  const env = { ...process.env, GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: index, LC_ALL: "C" };
  const noHooks = index === undefined ? [] : ["-c", `core.hooksPath=${index}.hooks`];
  const { error, status, signal, stdout, stderr } = spawnSync("git", [...SETTINGS, ...noHooks, ...args], {
    cwd: folder,
    env,
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  // Ctrl-C at a terminal reaches git too.
  if (signal === "SIGINT") throw new Interrupted();
  if (error) throw new InputError(`git cannot be run (${error.message}). Install it, or give the baseline as a path`);
  return { ok: status === 0, out: stdout.replace(/\r?\n$/, ""), cause: stderr.trim().replace(/^fatal: /, "") };
}

/** The top of the work tree that holds a folder, or `null` if none does. */
export function repositoryOf(folder: string): string | null {
  const { ok, out, cause } = git(folder, ["rev-parse", "--show-toplevel"]);
  if (ok) return realpathSync(out);
  if (cause.startsWith("not a git repository")) return null;
  throw new InputError(`git cannot read the repository of ${folder}: ${cause}`);
}

export function commitOf(top: string, ref: string): string {
  if (ref.trim() === "") throw new InputError("the git ref is empty. Name a branch, a tag or a commit, as in git:main");
  if (ref.startsWith("-")) throw new InputError('a git ref cannot begin with "-", which git would take for an option');
  if (/\p{Cc}/u.test(ref)) throw new InputError("a git ref cannot hold a control character");
  // In two steps, since a ref such as ":/message" would take "^{commit}" as part of itself.
  const object = git(top, ["rev-parse", "--verify", "--quiet", ref]);
  const commit = object.ok ? git(top, ["rev-parse", "--verify", "--quiet", `${object.out}^{commit}`]) : object;
  if (commit.ok && /^[0-9a-f]+$/.test(commit.out)) return commit.out;
  const hint = git(top, ["rev-parse", "--verify", "--quiet", `origin/${ref}`]).ok
    ? `Did you mean git:origin/${ref}?`
    : git(top, ["rev-parse", "--is-shallow-repository"]).out === "true"
      ? 'This clone is shallow: fetch the commit first, with "git fetch --depth=1 origin REF", and use git:FETCH_HEAD'
      : "Name a branch, a tag or a commit";
  throw new InputError(`the git repository at ${top} has no commit "${ref}". ${hint}`);
}

/** What git prints, split at null characters. It throws if git fails. */
export function gitList(folder: string, args: readonly string[], index?: string): string[] {
  const { ok, out, cause } = git(folder, args, index);
  if (!ok) throw new InputError(`git ${args[0]} failed in ${folder}: ${cause}`);
  return out.split("\0").filter((item) => item !== "");
}

/** The commit `from`, and then those that lead from it to `to` by first parents. */
export function commitsBetween(top: string, from: string, to: string): { commit: string; subject: string }[] {
  const [first, last] = [commitOf(top, from), commitOf(top, to)];
  if (!git(top, ["merge-base", "--is-ancestor", first, last]).ok)
    throw new InputError(
      `${from} is not an ancestor of ${to}. Name the older commit first, in a clone that is not shallow`,
    );
  const log = (...args: string[]): string[] =>
    gitList(top, ["log", "-z", "--no-show-signature", "--format=%H %s", ...args, "--"]);
  return [...log("-1", first), ...log("--first-parent", "--reverse", `${first}..${last}`)].map((line) => ({
    commit: line.slice(0, first.length),
    subject: line.slice(first.length + 1),
  }));
}

/**
 * The commit before the change that GitHub Actions is testing, fetched if the clone lacks it. It is `null` if the
 * change adds the project of these configs.
 */
export function commitBeforeChange(configs: readonly string[]): string | null {
  const place = option("baseline", "ci");
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path } = process.env;
  if (!path) throw new InputError(`${place} works only in GitHub Actions. Name a commit, as in git:main`);
  let event: { before?: string; repository?: { default_branch?: string } };
  try {
    event = { ...(JSON.parse(readFileSync(path, "utf8")) as typeof event) };
  } catch (error) {
    throw new InputError(`${place}: cannot read the event in ${path}: ${messageOf(error)}`);
  }
  const folder = dirname(resolve(configs[0]!));
  const head = commitOf(folder, "HEAD");
  // A pull request is checked out as a merge, whose first parent is the same code without the change. A shallow clone
  // hides it from HEAD^.
  const parent = /^parent (\w+)$/m.exec(git(folder, ["cat-file", "commit", head]).out)?.[1] ?? head;
  const isNewBranch = /^0*$/.test(event.before ?? "");
  const branch = `refs/heads/${event.repository?.default_branch}`;
  const ref = name !== "push" ? parent : isNewBranch ? branch : `${event.before}`;

  const isHere = ref !== branch && git(folder, ["cat-file", "-e", "--end-of-options", ref]).ok;
  if (!isHere) {
    const depth = git(folder, ["rev-parse", "--is-shallow-repository"]).out === "true" ? ["--depth=1"] : [];
    const { ok, cause } = git(folder, ["fetch", "--quiet", "--no-tags", ...depth, "--", "origin", ref]);
    if (!ok) throw new InputError(`${place}: ${ref} cannot be fetched, so there is no verdict: ${cause}`);
  }
  const commit = commitOf(folder, isHere ? ref : "FETCH_HEAD");
  const hasProject =
    configs.some((config) => git(dirname(resolve(config)), ["cat-file", "-e", `${commit}:./${basename(config)}`]).ok) ||
    git(folder, ["grep", "--quiet", "razz-arena", commit, "--", "package.json"]).ok;
  return commit !== head && hasProject ? commit : null;
}
