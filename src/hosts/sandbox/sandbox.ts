// A sandboxed module: each of its players is a QuickJS runtime of its own, held to a budget.
import { attempt } from "../../base/errors.js";
import type { Answer, HandResult, Player, Table, View } from "../../bot/contract.js";
import { Breakdown, Misplay, WordedFault } from "../../bot/fault.js";
import type { Rules } from "../../game/rules.js";
import type { LoadedBot } from "../../match/chair.js";
import { type HostedEntry, LoadFailure, PRINT_BUDGET } from "../hosted.js";
import { locate } from "../locate.js";
import { fixedStream, printForBot } from "../globals.js";
import { FACTORY_ADVICE } from "../module/module.js";
import { packViews } from "../packed-view.js";
import { ANSWERS, type Inside } from "./inside.js";
import { type Image, Machine, MOST_STEPS } from "./machine.js";

/** For one player, besides its files. */
const MOST_BYTES = 64 * 2 ** 20;
/** For the images of all the bots on a thread. A small bot's takes a quarter of a megabyte. */
const MOST_IMAGE_BYTES = 32 * 2 ** 20;

/** Checks that a bot's module runs in a sandbox. Each player then gets one of its own. */
export async function loadSandboxed(hosted: HostedEntry): Promise<LoadedBot> {
  const inNewRuntime = async <T>(work: (runtime: Runtime) => T): Promise<T> => {
    const runtime = await Runtime.open(hosted);
    try {
      return work(runtime);
    } finally {
      if (!runtime.player) runtime.close();
    }
  };
  const hasFactory = await inNewRuntime((runtime) => runtime.begin("hasFactory") === true).catch((error: unknown) => {
    throw error instanceof WordedFault ? new LoadFailure(`it ${error.message}`, error.evidence) : error;
  });
  if (!hasFactory) throw new LoadFailure(`its default export is missing, or is no function. ${FACTORY_ADVICE}`);
  const runtimes = new WeakMap<Player, Runtime>();
  return {
    makePlayer: (random) =>
      inNewRuntime((runtime) => {
        const player = runtime.makePlayer(random);
        runtimes.set(player, runtime);
        return player;
      }),
    checkTable: (table) => inNewRuntime((runtime) => runtime.begin("checkTable", table)),
    dismiss: (player) => runtimes.get(player)?.close(),
  };
}

/**
 * Each machine just after it ran a bot's module, and before any player was made or any card dealt. Oldest first. They
 * only save time: to run a module again leaves the very same memory, after as many steps.
 */
const loaded = new Map<HostedEntry, Image>();

function forgetOldImages(): void {
  let bytes = 0;
  for (const [hosted, { statics, heap }] of [...loaded].toReversed())
    if ((bytes += statics.length + heap.length) > MOST_IMAGE_BYTES) loaded.delete(hosted);
}

/** One QuickJS runtime, with one instance of a bot's module in it. */
export class Runtime {
  player: Player | null = null;
  private random: () => number;
  private rules: Rules | null = null;
  private reply: string | null = null;
  private spoiled = false;

  static async open(hosted: HostedEntry): Promise<Runtime> {
    const fileBytes = Object.values(hosted.bot.files).reduce((sum, { length }) => sum + length, 0);
    // WebAssembly's allocator stops at 2 GB.
    return new Runtime(hosted, await Machine.take(Math.min(MOST_BYTES + 2 * fileBytes, 2 ** 31)));
  }

  private constructor(
    private readonly hosted: HostedEntry,
    private readonly machine: Machine,
  ) {
    const { files } = hosted.bot;
    machine.outside = {
      random: () => this.random(),
      print: (text) => printForBot(text.slice(0, PRINT_BUDGET)),
      file: (name) => (Object.hasOwn(files, name) ? files[name] : undefined),
      reply: (json) => void (this.reply = json),
    };
    const stream = fixedStream();
    this.random = (): number => stream.fraction();
  }

  /** Runs the bot's module, and then a way in that takes it. `random` is for all that follows the module. */
  begin(name: "hasFactory" | "checkTable" | "makePlayer", input: Table | null = null, random = this.random): unknown {
    return this.withinBudget(() => {
      this.load();
      this.random = random;
      return this.enter(name, JSON.stringify(input));
    });
  }

  makePlayer(random: () => number): Player {
    const made = this.begin("makePlayer", null, random) as { listens?: unknown } | null;
    if (!made) throw new Misplay("answer", "made something other than a player. Return an object with act(view)");
    this.player = { act: (view) => this.act(view) as Answer };
    if (made.listens === true) this.player.onHandEnd = (result) => this.onHandEnd(result);
    return this.player;
  }

  act(view: View): unknown {
    const { rules } = view;
    const { bytes } = packViews([view]);
    return this.withinBudget(() => {
      // Only a real change goes in. It costs steps, which must not depend on which objects a worker happens to share.
      if (rules !== this.rules && JSON.stringify(rules) !== JSON.stringify(this.rules))
        this.machine.call("setRules", JSON.stringify(rules));
      this.rules = rules;
      return this.enter("act", bytes);
    });
  }

  onHandEnd(result: HandResult): unknown {
    const json = JSON.stringify(result);
    return this.withinBudget(() => this.enter("onHandEnd", json));
  }

  close(): void {
    if (!this.spoiled) this.machine.release();
    this.spoiled = true;
  }

  /** Brings the machine to where it has run the bot's module. */
  private load(): void {
    const { hosted, machine } = this;
    const { bot, params, script, isFreezeout = false } = hosted;
    machine.restore(loaded.get(hosted));
    if (loaded.has(hosted)) return;
    machine.call("setUp", JSON.stringify({ params, isFreezeout, names: Object.keys(bot.files) }));
    if (!machine.runModule(bot.code, script)) return void this.replied();
    const image = machine.save();
    if (image) loaded.set(hosted, image);
    forgetOldImages();
  }

  /** Makes a call, and runs the promises that follow from it. */
  private enter(name: keyof Inside, input: string | Uint8Array): unknown {
    this.reply = null;
    const place = this.machine.call(name, input);
    this.machine.runJobs();
    return place >= 0 ? ANSWERS[place] : this.replied();
  }

  private replied(): unknown {
    const { value, error, stack } = readReply(this.reply);
    if (typeof error !== "string") return value;
    const where = locate(String(stack), this.hosted.bot, this.hosted.script);
    throw new Misplay("error", `threw ${error.slice(0, 1000)}`, { where });
  }

  private withinBudget<T>(work: () => T): T {
    this.machine.steps = 0;
    let where: string | null | undefined = null;
    try {
      const value = work();
      if (this.machine.isWithinBudget) return value;
    } catch (error) {
      // Anything but a misplay has torn through WebAssembly, as when Node's own stack runs out.
      if (error instanceof Misplay && this.machine.isWithinBudget) throw error;
      if (error instanceof Misplay) where = error.evidence.where;
    }
    this.spoiled = true;
    const detail = this.machine.isFull
      ? `It needed more than ${MOST_BYTES / 2 ** 20} MB of memory.`
      : this.machine.steps > MOST_STEPS
        ? `It took more than ${MOST_STEPS / 1e6} million steps in one call.`
        : "It went too deep for the stack.";
    // One message for all three, since a summary gives that of whichever fault a worker met first.
    throw new Breakdown("budget", "went over the sandbox's budget", { where: where ?? null, detail });
  }
}

function readReply(json: string | null): { value?: unknown; error?: unknown; stack?: unknown } {
  if (json === null) throw new Misplay("answer", "gave a promise that never settles");
  return { ...attempt(() => JSON.parse(json) as object) };
}
