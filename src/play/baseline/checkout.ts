// A folder that stands in for the work tree: a commit's files, a copy of today's, or a second checkout of the user's.
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, parse, relative, resolve, sep } from "node:path";
import { InputError } from "../../base/errors.js";
import { fileAt, isReadable, isWithin, namesIn, pathInside, realPath, statOf } from "../../files/paths.js";
import { writing } from "../../files/write.js";
import type { PackedBot } from "../../hosts/packed.js";
import { isEnvironment } from "../../hosts/project.js";
import { filesUnder } from "../../hosts/reads.js";
import { git, gitList } from "./git.js";

/** The files of a work tree, with its submodules', that `git ls-files` lists with these flags. The paths are absolute. */
export function listFiles(top: string, ...flags: string[]): string[] {
  const submodules = gitList(top, ["ls-files", "-z", "--stage"]).flatMap(
    (line) => /^160000 .*?\t(.*)/s.exec(line)?.[1] ?? [],
  );
  const inner = submodules.flatMap((name) =>
    fs.existsSync(join(top, name, ".git")) ? listFiles(join(top, name), ...flags) : [],
  );
  const own = gitList(top, ["ls-files", "-z", ...flags]).map((name) => resolve(top, name));
  return [...own.filter((path) => fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false), ...inner];
}

export class Checkout {
  /**
   * `top` is the top of the work tree, and `copy` is what stands for it. `label` is what a message calls the copy, and
   * `temporary` is the folder that holds it, if it is ours.
   */
  constructor(
    readonly top: string,
    readonly copy: string,
    readonly label: string,
    readonly temporary: string | null = null,
  ) {}

  /** A commit's files in a temporary folder, with the work tree's surroundings. */
  static ofCommit(top: string, commit: string): Checkout {
    return Checkout.filled(top, "that commit", (checkout) => checkout.extract(top, commit)).withHiddenFiles();
  }

  /** Some of the work tree's files in a temporary folder, with its installed packages and Python environments. */
  static ofFiles(top: string, files: readonly string[], label: string): Checkout {
    return Checkout.filled(top, label, (checkout) => {
      checkout.lend(files);
      return files.map(dirname);
    });
  }

  /** The same for all the files of any folder. */
  static ofFolder(top: string): Checkout {
    const files = filesUnder(top, (folder) => basename(folder) === "node_modules" || isEnvironment(folder));
    const beside = [...new Set(files.map(dirname))].flatMap((folder) =>
      namesIn(folder).map((name) => join(folder, name)),
    );
    return Checkout.ofFiles(top, [...files, ...beside.filter(fileAt)].filter(isReadable), top);
  }

  /** `fill` writes the files, and returns the work tree's folders that the copy then has. */
  private static filled(top: string, label: string, fill: (checkout: Checkout) => string[]): Checkout {
    const folder = writing(tmpdir(), () => fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "razz-baseline-"))));
    // The copy lies under the work tree's whole path, so that what is installed or built above it has a place too.
    const checkout = new Checkout(top, join(folder, "tree", relative(parse(top).root, top)), label, folder);
    // A second Ctrl-C ends the process without unwinding.
    process.once("exit", checkout.remove);
    try {
      writing(folder, () => {
        fs.mkdirSync(checkout.copy, { recursive: true });
        const folders = new Set([top, ...fill(checkout)]);
        // A set's loop also meets what is added on the way.
        for (const each of folders) {
          folders.add(dirname(each));
          if (isWithin(top, each)) checkout.linkEnvironments(each);
          checkout.linkPackages(join(each, "node_modules"));
        }
      });
      return checkout;
    } catch (error) {
      checkout.remove();
      throw error;
    }
  }

  /** Removes the copy, if it is a temporary one. */
  readonly remove = (): void => {
    process.off("exit", this.remove);
    if (this.temporary !== null) fs.rmSync(this.temporary, { recursive: true, force: true, maxRetries: 3 });
  };

  get move(): PackedBot["checkout"] {
    return { workTree: this.top, copy: this.copy };
  }

  /** Whether a path is in the work tree, and not in the copy, which may itself lie there. */
  isInWorkTree(path: string): boolean {
    return isWithin(this.top, path) && !isWithin(this.temporary ?? this.copy, path);
  }

  /** Where the copy has a path of the work tree, if it has it at all. Any other path is left as it is. */
  copyOf(path: string): string {
    const real = join(realPath(dirname(path)), basename(path));
    return this.isInWorkTree(real) ? this.mirror(real) : path;
  }

  /** A path of the copy or of the work tree, as git names it. */
  nameOf(path: string): string {
    return pathInside(this.copy, path) ?? pathInside(this.top, path) ?? path;
  }

  /** Adds the hidden files that git does not keep, such as `.env`, which belong to the machine and not to a version. */
  withHiddenFiles(): this {
    this.lend(
      listFiles(this.top, "--others", "--directory").filter((path) => basename(path).startsWith(".") && fileAt(path)),
    );
    return this;
  }

  /** Copies those of these files of the work tree that the copy lacks. It returns a function that takes them back. */
  lend(files: readonly string[]): () => void {
    const made = files.flatMap((path) => {
      const place = this.mirror(path);
      if (fs.lstatSync(place, { throwIfNoEntry: false })) return [];
      return writing(place, () => {
        const folder = fs.mkdirSync(dirname(place), { recursive: true });
        fs.cpSync(path, place, { verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE });
        return folder ?? place;
      });
    });
    return () => made.forEach((path) => fs.rmSync(path, { recursive: true, force: true }));
  }

  private mirror(path: string): string {
    return resolve(this.copy, relative(this.top, path));
  }

  /** Writes a commit's files, and its submodules' where they are here. It returns their folders, in the work tree. */
  private extract(top: string, commit: string): string[] {
    const index = join(this.temporary!, "index");
    // Not `git archive`, which leaves out whatever is marked export-ignore.
    fs.mkdirSync(this.mirror(top), { recursive: true });
    fs.rmSync(index, { force: true });
    gitList(top, ["read-tree", commit], index);
    gitList(top, ["checkout-index", "--all", `--prefix=${this.mirror(top)}/`], index);
    const folders = [top];
    for (const line of gitList(top, ["ls-tree", "-r", "-d", "-z", commit])) {
      const [, kind, id, name] = /^\d+ (\w+) (\w+)\t(.*)/s.exec(line)!;
      const path = join(top, name!);
      if (kind === "tree") folders.push(path);
      else if (fs.existsSync(join(path, ".git")) && git(path, ["cat-file", "-e", id!]).ok) {
        folders.push(...this.extract(path, id!));
      } else if (namesIn(path).length > 0) {
        // One that is not checked out today is missing for both versions alike.
        const place = pathInside(this.top, path)!;
        throw new InputError(
          `the submodule ${place} lacks commit ${id}, which the baseline has. Fetch it with "git -C ${place} fetch origin ${id}"`,
        );
      }
    }
    return folders;
  }

  /** Lends the copy the Python environments, for a script that names one. uv would install the copy into its own. */
  private linkEnvironments(folder: string): void {
    if (fs.existsSync(join(folder, "uv.lock"))) return;
    for (const path of namesIn(folder).map((name) => join(folder, name))) {
      if (isEnvironment(path) && !fs.existsSync(this.mirror(path))) fs.symlinkSync(path, this.mirror(path), "junction");
    }
  }

  /** Lends the copy the installed packages. One that is a link into the work tree, as in a workspace, is the commit's. */
  private linkPackages(folder: string): void {
    for (const name of namesIn(folder)) {
      const path = join(folder, name);
      if (!statOf(path)?.isDirectory()) continue;
      if (name.startsWith("@")) this.linkPackages(path);
      else if (!fs.existsSync(this.mirror(path))) {
        const real = fs.realpathSync(path);
        fs.mkdirSync(this.mirror(folder), { recursive: true });
        fs.symlinkSync(
          real.split(sep).includes("node_modules") ? real : this.copyOf(real),
          this.mirror(path),
          "junction",
        );
      }
    }
  }
}
