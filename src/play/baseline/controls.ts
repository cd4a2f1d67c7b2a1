// Shows, before a verdict counts, that a baseline has all that it had and shares nothing with today's bot. A bot that
// repeats itself is tried by experiment. Any bot is judged by the files that it is seen to open.
import { readFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { InputError, isOutage } from "../../base/errors.js";
import { fileAt, isReadable, isWithin, namesIn, realPath, statOf } from "../../files/paths.js";
import { isBuiltInSource, type PackedBot, withPartsOnly } from "../../hosts/packed.js";
import { pathsUsedBy } from "../../hosts/parts.js";
import { holds, needsOwnProcess } from "../../hosts/placement.js";
import { isInstalled } from "../../hosts/project.js";
import { FaultStop, withoutAddress } from "../../pool/errors.js";
import type { Job, JobEntry } from "../../pool/job.js";
import type { Seating } from "../versions.js";
import { withWorkers } from "../with-workers.js";
import { entryIn, hasOwnProgram, type Origin, packVersion, type Subject } from "./baseline.js";
import { Checkout, listFiles } from "./checkout.js";
import { repositoryOf } from "./git.js";

/** A sample has these matches, or as many as the first one plays in this time. */
const SIZE = { rounds: 64, deals: 20, ms: 2000 };
/** A bot that seldom throws its own dice may differ once by chance. */
const TRIES = 3;
/** A baseline is tried with copies of the files that git does not keep, the smallest first: 1 GB, or 10,000 files. */
const LENT = { mostBytes: 1e9, leastBytes: 1e5 };

const ANOTHER_CHECKOUT =
  "check the commit out in another folder, give it its own copy, and give that folder as the baseline";

/** How a version played the sample, as a number, or why it could not. */
type Play = number | string;

export class Controls {
  /** What the controls could not show. */
  readonly warnings = new Set<string>();
  private readonly job: Job;
  private readonly today: JobEntry;
  /** The files that a baseline can have, as they are today, and built. */
  private kept: Checkout | null = null;
  /** How today's bot played before any baseline was started, if it repeats itself. */
  private before: Play | null = null;
  private rounds: number | null = null;
  /** Each version's bot, with the files that it opened in its last sample. */
  private readonly opened = new Map<JobEntry, PackedBot>();

  constructor(
    private readonly subject: Subject,
    { job, entry }: Seating,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.job = { ...job, length: 1, tables: [job.tables[0]!.map(() => 0)] };
    this.today = job.entries[entry]!;
  }

  /** The first control: with only the files that the baseline can have, today's bot plays as it does in place. */
  async beforeCheckout(origin: Origin): Promise<void> {
    const { subject, today } = this;
    const [top, second] = origin.kind === "commit" ? [origin.top, null] : [origin.checkout?.top, origin.checkout];
    if (top === undefined || isBuiltInSource(subject.entry.source)) return;
    // Outside git there is no telling what to copy.
    const copy = repositoryOf(top) === top ? await this.keep(top, second) : today;
    if (!today.repeatable) return;
    const inPlace = await this.play(today);
    if (typeof inPlace === "string")
      return void this.warnings.add(`the baseline was checked only by its files, since in a sample ${inPlace}`);
    const { same, differing } = await contrast(
      (tries) => (tries === 0 ? inPlace : this.play(today)),
      () => this.play(copy),
    );
    const opened = this.opened.get(today)!;
    this.refuseUnkept(opened);
    if (differing !== undefined) {
      throw new InputError(
        `"${today.name}" needs something that ${second ? "that checkout lacks" : "git does not keep"}, so the baseline would lack it too. ` +
          `Without it, ${typeof differing === "string" ? differing : "it plays differently"}\n` +
          `Commit what it needs, have the entry's "build" make it, or ${ANOTHER_CHECKOUT}`,
      );
    }
    if (typeof same !== "number") return;
    this.before = same;

    // A command such as `cargo run` names no file. If it plays the same in an empty folder, no commit holds its program.
    if (second || hasOwnProgram(subject) || ownFilesOf(opened, this.kept!).length > 0) return;
    const empty = Checkout.ofFiles(top, [], "an empty folder");
    const alone = packVersion(subject.entry, { ...subject, root: empty.copy }, empty, empty.label);
    if ((await alone.then((entry) => this.play(entry)).finally(empty.remove)) !== same) return;
    throw new InputError(
      `"${today.name}" plays the same with none of the repository's files, so no commit holds its program. ` +
        'Have the command name the program in the repository, with a "build" if it needs one',
    );
  }

  /** The second control, once the baseline is built and started: today's bot still plays as it did. */
  async afterStart(baseline: JobEntry, checkout: Checkout): Promise<void> {
    const { before, today } = this;
    if (before === null) return;
    const now = (): Promise<Play> => this.play(today);
    if (await differs(() => before, now)) {
      throw new InputError(
        `"${today.name}" plays differently since the baseline was started, so the two share something, such as a build ` +
          "folder. Build today's bot again from clean, and have each checkout build inside its own folder",
      );
    }
    // An addon opens a relative path from the process's folder, which is today's. So the baseline is tried in its own.
    const alone = (): Promise<Play> =>
      this.play({ ...baseline, bot: withPartsOnly(this.opened.get(baseline) ?? baseline.bot) });
    const hasAddon = [this.opened.get(today)!, baseline.bot].some(needsOwnProcess);
    if (hasAddon && (await differs(() => this.play(baseline), alone))) {
      throw new InputError(
        "its addon opens a file by itself, and would get the work tree's. " +
          'List the file in "files", hand the addon its bytes, commit that, and compare with that commit',
      );
    }
    if (repositoryOf(checkout.top) !== null) await this.refuseUntracked(baseline, checkout);
  }

  /**
   * The first control tries only today's bot, which may no longer look for an ignored file that the baseline needs. And
   * a file that was never added is in that control's copy, and in no commit.
   */
  private async refuseUntracked(baseline: JobEntry, checkout: Checkout): Promise<void> {
    const all = listFiles(checkout.top, "--others", "--exclude=node_modules", "--exclude=__pycache__")
      .filter((path) => !isInstalled(path, checkout.top) && !statOf(checkout.copyOf(path)) && isReadable(path))
      .map((path) => ({ path, bytes: Math.max(LENT.leastBytes, statOf(path)?.size ?? 0) }))
      .toSorted((a, b) => a.bytes - b.bytes);
    let total = 0;
    const missing = all.flatMap(({ path, bytes }) => ((total += bytes) <= LENT.mostBytes ? path : []));
    if (missing.length < all.length) {
      this.warnings.add(
        `there is too much outside git to try the baseline with all of it. It is not shown to play the same without ${checkout.nameOf(all[missing.length]!.path)}, or any larger such file`,
      );
    }
    if (missing.length === 0) return;

    // Nothing is lent to a checkout of the user's, where it might be left behind.
    const own = checkout.temporary ? null : Checkout.ofFolder(checkout.copy);
    const borrower = new Checkout(checkout.top, (own ?? checkout).copy, checkout.label);
    const moved = (path: string): string => (own && isAbsolute(path) ? own.copyOf(path) : path);
    const { root, cwd, command } = baseline.bot;
    const place = { root: moved(root), cwd: moved(cwd), command: command.map(moved), checkout: borrower.move };
    const without = (): Promise<Play> => this.play({ ...baseline, bot: { ...baseline.bot, ...place } });
    const withThem = (): Promise<Play> => {
      const takeBack = borrower.lend(missing);
      return without().finally(takeBack);
    };
    if (!(await differs(without, withThem).finally(own?.remove))) return;
    const lacked = (path: string): string => (statOf(checkout.copyOf(dirname(path))) ? path : lacked(dirname(path)));
    const names = [...new Set(missing.map(lacked))].map((path) => checkout.nameOf(path));
    throw new InputError(
      `it plays differently with files that git does not track (${names.slice(0, 5).join(", ")}${names.length > 5 ? ", …" : ""}). ` +
        `If they belong to today's bot alone, "git add" them. Otherwise ${own ? "give that checkout its own copy" : ANOTHER_CHECKOUT}`,
    );
  }

  /** Judges today's bot and the baseline by the files that they have been seen to use so far. */
  judgeFiles(versions: readonly JobEntry[], checkout: Checkout): void {
    const [today, baseline] = [versions[0]!.bot, versions[1]!.bot];
    this.refuseUnkept(today);
    refuseWorkTree(checkout, baseline);
    const isChanged = (name: string): boolean => !holds(resolve(today.root, name), baseline.files[name]!);
    const changed = this.before === null && needsOwnProcess(baseline) && Object.keys(baseline.files).find(isChanged);
    if (changed) {
      throw new InputError(
        `its addon may open the work tree's ${changed}, and only a bot that repeats itself can be shown not to. ` +
          'Have both versions draw from the "random" that they are given',
      );
    }
    refuseOtherPins(checkout, baseline);
  }

  close(): void {
    this.kept?.remove();
  }

  /** Copies the unignored files, and the ignored ones that a `second` checkout has too, and gives today's bot there. */
  private keep(top: string, second: Checkout | null): Promise<JobEntry> {
    // Every copy shares the installed packages.
    const added = listFiles(top, "--others", "--exclude-standard").filter((path) => !isInstalled(path, top));
    const kept = (this.kept = Checkout.ofFiles(top, [...listFiles(top, "--cached"), ...added], second?.label ?? "git"));
    if (!second) kept.withHiddenFiles();
    const ignored = second ? listFiles(top, "--others", "--ignored", "--exclude-standard") : [];
    const alsoThere = ignored.filter((path) => statOf(second!.copyOf(path)));
    // A build must not find another folder's cache.
    if (!this.subject.entry.source.build) kept.lend(alsoThere);
    const entry = entryIn(kept, this.subject);
    kept.lend(alsoThere);
    return packVersion(this.subject.entry, entry, kept, "in a copy of the work tree");
  }

  private refuseUnkept(today: PackedBot): void {
    const { kept } = this;
    const path = kept && ownFilesOf(today, kept).find((each) => !statOf(kept.copyOf(each)));
    if (!path) return;
    throw new InputError(
      `"${this.today.name}" opens ${kept.nameOf(path)}, which git ignores, so the baseline lacks it. ` +
        `Commit it, have the entry's "build" make it, or ${ANOTHER_CHECKOUT}`,
    );
  }

  /** Plays the sample in new processes on this machine, where the checkouts are. */
  private play(entry: JobEntry): Promise<Play> {
    const deadline = performance.now() + SIZE.ms;
    return withWorkers({ workers: 1, signal: this.signal, onPrint() {}, onWarning() {} }, async (open) => {
      const dispatcher = await open({ ...this.job, entries: [entry] });
      let digest = 0;
      for (let from = 0, to = 1; from < (this.rounds ?? SIZE.rounds); from = to, to *= 2) {
        digest += (await dispatcher.once({ name: "sample", input: 0, from, to, deals: SIZE.deals })).value[0]!.digest;
        if (to === SIZE.rounds || performance.now() > deadline) this.rounds ??= to;
      }
      this.opened.set(entry, dispatcher.job.entries[0]!.bot);
      return digest;
    }).catch((error: unknown) => {
      if (error instanceof FaultStop) return withoutAddress(error).message;
      if (!isOutage(error) && error instanceof InputError) return error.message;
      throw error;
    });
  }
}

type Way = (tries: number) => Play | Promise<Play>;

/**
 * Plays the sample in two ways. It gives the play on which they agree, or the one that the second keeps to and the first
 * never shows. It gives neither if the second varies.
 */
async function contrast(first: Way, second: Way): Promise<{ same?: Play; differing?: Play }> {
  let differing: Play | undefined;
  for (let tries = 0; tries < TRIES; tries++) {
    const [expected, play] = [await first(tries), await second(tries)];
    if (play === expected) return { same: play };
    if (typeof play === "string") return { differing: play };
    if (play !== (differing ??= play)) return {};
  }
  return { differing: differing! };
}

async function differs(first: Way, second: Way): Promise<boolean> {
  return "differing" in (await contrast(first, second));
}

/** The files of the work tree that a bot uses, but for its surroundings. */
function ownFilesOf(bot: PackedBot, checkout: Checkout): string[] {
  const isHidden = (path: string): boolean => basename(path).startsWith(".");
  return pathsUsedBy(bot)
    .map(realPath)
    .filter(
      (path) => checkout.isInWorkTree(path) && fileAt(path) && !isHidden(path) && !isInstalled(path, checkout.top),
    );
}

/** Python and Node are led from the work tree to the checkout. Nothing else can be. */
function refuseWorkTree(checkout: Checkout, bot: PackedBot): void {
  const advice = "Have it use a relative path, commit that, and compare with that commit";
  const changed = ownFilesOf(bot, checkout).find((path) => !holds(checkout.copyOf(path), readFileSync(path)));
  if (changed)
    throw new InputError(`it reads the work tree's ${checkout.nameOf(changed)}, which is not its own. ${advice}`);

  const parts = { ...bot.found, ...bot.files };
  if (bot.command.length === 0 || Object.keys(parts).some((name) => /\.(py|[cm]?[jt]s)$/.test(name))) return;
  const texts = { ...parts, "its command": Buffer.from(bot.command.join(" ")) };
  const [copy, top] = [checkout.copy, checkout.top].map((path) => Buffer.from(path).toString("latin1"));
  for (const [name, bytes] of Object.entries(texts)) {
    if (isInstalled(join(bot.root, name), bot.root)) continue;
    const after = Buffer.from(bytes).toString("latin1").replaceAll(copy!, "").split(top!).slice(1);
    if (after.some((rest) => !/^[\w.-]/.test(rest)))
      throw new InputError(`${name} spells out ${checkout.top}, where it would meet today's files. ${advice}`);
  }
}

/** A baseline that plays with today's installed packages must not pin another version of one that it loads. */
function refuseOtherPins(checkout: Checkout, bot: PackedBot): void {
  const paths = pathsUsedBy(bot)
    .map(realPath)
    .filter((path) => !isWithin(checkout.copy, path));
  const loaded = new Set(paths.flatMap(packagesOf));
  for (let folder = bot.root; isWithin(checkout.copy, folder); folder = dirname(folder)) {
    const [then, now] = [pinsIn(folder), pinsIn(join(checkout.top, relative(checkout.copy, folder)))];
    for (const name of loaded) {
      const [was, is] = [then.get(name), now.get(name)];
      if (was === undefined || is === undefined || was === is) continue;
      throw new InputError(
        `${checkout.label} has version ${was} of the package ${name.split("node_modules/").at(-1)}, and would play with today's ${is}. ` +
          "Check it out in another folder, install its packages there, and give that folder as the baseline",
      );
    }
  }
}

/** The names under which the package that holds a file may be pinned. Python's differ from those that code imports. */
function packagesOf(file: string): string[] {
  const path = file.replaceAll("\\", "/");
  const [, home, module] = /^(.*\/(?:site|dist)-packages)\/([^/]+)/.exec(path) ?? [];
  if (!home || !module) return /node_modules\/(?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+/.exec(path)?.slice(0, 1) ?? [];
  const installs = (info: string): boolean =>
    textOf(join(home, info, "RECORD"))
      .split("\n")
      .some((line) => line.split(/[/,]/)[0] === module);
  const owners = namesIn(home).filter((name) => name.endsWith(".dist-info") && installs(name));
  return [module.split(".")[0]!, ...owners.map((name) => name.split("-")[0]!)].map(pythonName);
}

function pythonName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

function textOf(path: string): string {
  return fileAt(path) ? readFileSync(path, "utf8") : "";
}

/** The versions that a folder pins, by the names of {@link packagesOf}. */
function pinsIn(folder: string): Map<string, string | undefined> {
  const python = [
    ...textOf(join(folder, "requirements.txt")).matchAll(/^([\w.-]+)(?:\[.*\])? *== *([^\s;#]+)/gm),
    ...["poetry.lock", "uv.lock"].flatMap((name) => [
      ...textOf(join(folder, name)).matchAll(/^name = "(.+)"\r?\nversion = "(.+)"/gm),
    ]),
  ];
  const path = join(folder, "package-lock.json");
  let lock: { packages?: Record<string, { version?: string }> };
  try {
    lock = { ...(JSON.parse(textOf(path) || "{}") as typeof lock) };
  } catch {
    throw new InputError(`${path} is not whole JSON, so the bot's packages cannot be checked`);
  }
  return new Map([
    ...python.map(([, name, version]) => [pythonName(name!), version] as const),
    ...Object.entries(lock.packages ?? {}).map(([name, { version }]) => [name, version] as const),
  ]);
}
