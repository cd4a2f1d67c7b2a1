// A command as a loaded bot: its players, and the requests that their calls are gathered into.
import { resolve as resolvePath } from "node:path";
import type { Answer, Player, View } from "../../bot/contract.js";
import { Breakdown } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import { type HostedEntry, LoadFailure } from "../hosted.js";
import { type Placement, placementOf } from "../placement.js";
import { requireSandbox } from "./bubblewrap.js";
import { Child } from "./child.js";
import { attachmentOf, faultIn, fromOutput, PROTOCOL, type Wishes } from "./protocol.js";
import { watchFiles } from "./watch.js";

/**
 * From this many calls on, two requests take turns, so that the process works on one while the matches of the other play.
 * With fewer, the second request costs about what that saves.
 */
const SPLIT_FROM = 64;
/** The protocol promises no more in one request. */
const MOST_CALLS = 256;
/** The most sandboxes that a thread keeps for players that it has not yet asked for. */
const MOST_SPARES = 4;

/** Starts a command's process, and waits for its greeting. */
export async function loadCommand(hosted: HostedEntry): Promise<LoadedBot> {
  const placement = placementOf(hosted.bot, hosted.script);
  const watch = watchFiles(hosted, placement);
  const child = new Child(hosted, placement, watch.environment);
  const loadedBot = await greet(child, hosted, placement).catch((error: unknown) => {
    const problem = watch.close();
    throw problem && error instanceof LoadFailure ? new LoadFailure(problem, error.evidence) : error;
  });
  return { ...loadedBot, takeReads: watch.take, close: () => (child.close(), watch.close()) };
}

const spares = new Set<Child>();

/**
 * A stranger's command. One process that met a deal in two rotations would know the other seats' cards, and could hide
 * that from the repeat check by cheating seldom, or by stalling when it is asked. So each player gets a sandbox of its
 * own, which ends with its match. Those of the next match start while this one plays. A sandbox's files are not
 * watched: it has none but those that are stored, and nothing that it said of them could be believed.
 */
export async function loadSandboxedCommand(hosted: HostedEntry): Promise<LoadedBot> {
  requireSandbox(hosted.bot.root, hosted.bot.command[0]);
  const placement = placementOf(hosted.bot, hosted.script);
  const unused: { child: Child; loading: Promise<LoadedBot> }[] = [];
  const playing = new Map<Player, Child>();
  const start = (): Child => {
    // Bubblewrap's own environment can be read from inside, so it gets none of the arena's.
    const child = new Child(hosted, placement, {});
    unused.push({ child, loading: greet(child, hosted, placement) });
    // A failure waits for whoever gets this sandbox.
    unused.at(-1)!.loading.catch(() => {});
    return child;
  };
  const withNext = async <T>(work: (loadedBot: LoadedBot, child: Child) => T): Promise<Awaited<T>> => {
    if (unused.length === 0) start();
    const { child, loading } = unused.shift()!;
    spares.delete(child);
    try {
      return await work(await loading, child);
    } catch (error) {
      child.close();
      // It has loaded once, so not to start now is a breakdown.
      if (!(error instanceof LoadFailure)) throw error;
      throw new Breakdown("exit", `did not start again: ${error.message}`, error.evidence);
    }
  };
  start();
  await unused[0]!.loading;
  return {
    makePlayer: (random) =>
      withNext(async (loadedBot, child) => {
        const player = (await loadedBot.makePlayer(random)) as Player;
        playing.set(player, child);
        while (unused.length < playing.size && spares.size < MOST_SPARES) spares.add(start());
        return player;
      }),
    checkTable: (table) =>
      withNext(async (loadedBot, child) => {
        const said = await loadedBot.checkTable!(table);
        unused.unshift({ child, loading: Promise.resolve(loadedBot) });
        return said;
      }),
    dismiss(player) {
      playing.get(player)?.close();
      playing.delete(player);
    },
    close() {
      for (const child of [...unused.map((each) => each.child), ...playing.values()]) {
        child.close();
        spares.delete(child);
      }
    },
  };
}

/** Greets a process, and gives the bot that it serves. */
async function greet(child: Child, hosted: HostedEntry, placement: Placement): Promise<LoadedBot> {
  const { bot, params, timeoutMs, concurrency } = hosted;
  const listed = Object.keys({ ...bot.files, ...bot.withheld });
  const files = Object.fromEntries(listed.map((name) => [name, placement.files[name] ?? resolvePath(bot.root, name)]));
  const greeting = { protocol: PROTOCOL, params, files, timeoutMs, concurrency: concurrency ?? undefined };
  const wishes = await child.greet(greeting).catch((error: unknown) => {
    throw error instanceof Breakdown ? new LoadFailure(`it ${error.message}`, error.evidence) : error;
  });
  const numbers = new WeakMap<Player, number>();
  const dropped: number[] = [];
  const call = callerOf(child, wishes, dropped, concurrency === null);
  let players = 0;
  return {
    async makePlayer(random): Promise<Player> {
      const number = `${++players}`;
      const made = await call(`{"type":"new","player":${number},"seed":${Math.floor(random() * 2 ** 32)}}`);
      const tell = (type: string, key: string, value: object): Promise<unknown> =>
        call(`{"type":"${type}","player":${number},"${key}":${JSON.stringify(value)}}`);
      const asBytes = wishes.isPacked || wishes.encoding !== null;
      const player: Player = {
        act: (view) => (asBytes ? call(number, view) : tell("act", "view", view)) as Promise<Answer>,
      };
      if ((made as { results?: unknown } | null)?.results === true)
        player.onHandEnd = (result) => tell("result", "result", result);
      numbers.set(player, Number(number));
      return player;
    },
    checkTable: (table) => (wishes.checksTables ? call(JSON.stringify({ type: "table", table })) : null),
    dismiss: (player) => void dropped.push(numbers.get(player)!),
  };
}

interface Waiting {
  /** The call, as JSON. */
  readonly call: string;
  /** The view that goes with it as bytes. */
  readonly view: View | undefined;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (fault: unknown) => void;
}

/**
 * Gathers the calls of all the matches under way into one request, unless the process replies in any order. Calls that
 * are limited by `concurrency` are few and dear, and so are best kept together: `maySplit` is for the others.
 */
function callerOf(child: Child, wishes: Wishes, dropped: number[], maySplit: boolean) {
  const waiting: Waiting[] = [];
  let [unanswered, isScheduled] = [0, false];

  /** An immediate runs once every match has gone as far as it can. */
  function sendSoon(): void {
    if (isScheduled || unanswered === 2 || waiting.length === 0) return;
    isScheduled = true;
    setImmediate(() => {
      isScheduled = false;
      if (maySplit && unanswered === 0 && waiting.length >= SPLIT_FROM)
        void send(waiting.splice(0, Math.min(waiting.length >> 1, MOST_CALLS)));
      void send(waiting.splice(0, MOST_CALLS));
    });
  }

  async function send(calls: Waiting[]): Promise<void> {
    unanswered++;
    try {
      const views = calls.map(({ view }) => view).filter((view) => view !== undefined);
      const { keys, bytes } = attachmentOf(wishes, views);
      const list = calls.map(({ call }) => call).join();
      const request = `"drop":[${dropped.splice(0).join()}],"calls":[${list}]${keys}`;
      const answers = await child.ask(request, calls.length, bytes);
      calls.forEach(({ view, resolve, reject }, index) => {
        const fault = faultIn(answers[index]);
        if (fault) reject(fault);
        else resolve(view && wishes.encoding !== null ? fromOutput(answers[index]) : answers[index]);
      });
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
    unanswered--;
    sendSoon();
  }

  return (call: string, view?: View): Promise<unknown> =>
    new Promise((resolve, reject) => {
      if (child.isUnordered) return void send([{ call, view, resolve, reject }]);
      waiting.push({ call, view, resolve, reject });
      sendSoon();
    });
}
