import { resolve as resolvePath } from "node:path";
import type { Answer, Player, View } from "../../bot/contract.js";
import { Breakdown } from "../../bot/fault.js";
import type { LoadedBot } from "../../match/chair.js";
import { type HostedEntry, LoadFailure } from "../hosted.js";
import { type Placement, placementOf } from "../placement.js";
import { AS_JSON, attachmentOf, faultIn, fromOutput, PROTOCOL } from "./protocol.js";
import { sandboxRefusal } from "./bubblewrap.js";
import { Child, unstartable } from "./child.js";
import { Watch } from "./watch.js";

/**
 * From this many calls on, two requests take turns, so that the process works on one while the matches of the other play.
 * With fewer, the second request costs about what that saves.
 */
const SPLIT_FROM = 64;
/** The protocol promises no more in one request. */
const MOST_CALLS = 256;

interface Waiting {
  /** The call, as JSON. */
  readonly call: string;
  /** The view that goes with it as bytes. */
  readonly view: View | undefined;
  readonly resolve: (answer: unknown) => void;
  readonly reject: (fault: unknown) => void;
}

/** Starts a command's process, and waits for its greeting. */
export async function loadCommand(hosted: HostedEntry): Promise<LoadedBot> {
  const placement = placementOf(hosted.bot, hosted.script);
  const watch = new Watch(hosted, placement);
  const child = start(hosted, placement, watch);
  const listed = Object.keys({ ...hosted.bot.files, ...hosted.bot.withheld });
  const files = Object.fromEntries(
    listed.map((name) => [name, placement.files[name] ?? resolvePath(hosted.bot.root, name)]),
  );
  try {
    await child.greet({
      protocol: PROTOCOL,
      params: hosted.params,
      files,
      timeoutMs: hosted.timeoutMs,
      concurrency: hosted.concurrency ?? undefined,
    });
  } catch (error) {
    throw error instanceof Breakdown ? new LoadFailure(watch.problem ?? `it ${error.message}`, error.evidence) : error;
  }
  return new Command(child, hosted.concurrency !== null).loadedBot();
}

function start(hosted: HostedEntry, placement: Placement, watch: Watch): Child {
  try {
    return new Child(hosted, placement, watch);
  } catch (error) {
    watch.close();
    // Node reports the commonest causes as an event, and throws the others.
    const failure = unstartable(hosted, placement, error as Error);
    throw failure instanceof Breakdown ? new LoadFailure(`it ${failure.message}`) : failure;
  }
}

/**
 * A stranger's command. One process that met a deal in two rotations would know the other seats' cards, and could hide
 * that from the repeat check by cheating seldom, or by stalling when it is asked. So each player gets a sandbox of its
 * own, which ends with its match.
 */
export async function loadSandboxedCommand(hosted: HostedEntry): Promise<LoadedBot> {
  const refusal = sandboxRefusal(hosted.bot.root, hosted.bot.command[0]);
  if (refusal !== null) throw refusal;
  let unused: LoadedBot | null = await loadCommand(hosted);
  const startAgain = (): Promise<LoadedBot> =>
    loadCommand(hosted).catch((error: unknown) => {
      // It has loaded once, so not to start now is a breakdown.
      if (!(error instanceof LoadFailure)) throw error;
      throw new Breakdown("exit", `did not start again: ${error.message}`, error.evidence);
    });
  const sandboxes = new Map<Player, LoadedBot>();
  return {
    async makePlayer(random): Promise<Player> {
      const starting = unused ?? startAgain();
      unused = null;
      const sandbox = await starting;
      try {
        const player = (await sandbox.makePlayer(random)) as Player;
        sandboxes.set(player, sandbox);
        return player;
      } catch (error) {
        sandbox.close?.();
        throw error;
      }
    },
    checkTable: async (table) => (unused ??= await startAgain()).checkTable?.(table),
    dismiss(player) {
      sandboxes.get(player)?.close?.();
      sandboxes.delete(player);
    },
    close() {
      for (const sandbox of [unused, ...sandboxes.values()]) sandbox?.close?.();
    },
  };
}

/** Gathers the calls of all the matches under way into one request, unless the process replies in any order. */
class Command {
  private readonly numbers = new WeakMap<Player, number>();
  private readonly waiting: Waiting[] = [];
  private dropped: number[] = [];
  private scheduled = false;
  private unanswered = 0;
  private players = 0;
  private requests = 0;

  /** `isLimited` says that its calls are few and dear, and so are best kept together. */
  constructor(
    private readonly child: Child,
    private readonly isLimited: boolean,
  ) {}

  loadedBot(): LoadedBot {
    return {
      makePlayer: (random) => this.makePlayer(Math.floor(random() * 2 ** 32)),
      checkTable: (table) => (this.child.checksTables ? this.call(JSON.stringify({ type: "table", table })) : null),
      dismiss: (player) => void this.dropped.push(this.numbers.get(player)!),
      takeReads: () => this.child.takeReads(),
      close: () => this.child.close(),
    };
  }

  private async makePlayer(seed: number): Promise<Player> {
    const number = ++this.players;
    const wishes = await this.call(`{"type":"new","player":${number},"seed":${seed}}`);
    const name = `${number}`;
    const player: Player = {
      act: (view) =>
        (this.child.format === AS_JSON
          ? this.call(`{"type":"act","player":${name},"view":${JSON.stringify(view)}}`)
          : this.call(name, view)) as Promise<Answer>,
    };
    if ((wishes as { results?: unknown } | null)?.results === true) {
      player.onHandEnd = (result) =>
        this.call(`{"type":"result","player":${number},"result":${JSON.stringify(result)}}`);
    }
    this.numbers.set(player, number);
    return player;
  }

  private call(call: string, view?: View): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.child.unordered) return void this.send([{ call, view, resolve, reject }]);
      this.waiting.push({ call, view, resolve, reject });
      this.sendSoon();
    });
  }

  /** An immediate runs once every match has gone as far as it can. */
  private sendSoon(): void {
    if (this.scheduled || this.unanswered === 2 || this.waiting.length === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      const { waiting } = this;
      this.scheduled = false;
      const splits = !this.isLimited && this.unanswered === 0 && waiting.length >= SPLIT_FROM;
      if (splits) void this.send(waiting.splice(0, Math.min(waiting.length >> 1, MOST_CALLS)));
      void this.send(waiting.splice(0, MOST_CALLS));
    });
  }

  private async send(waiting: Waiting[]): Promise<void> {
    const { dropped } = this;
    const id = ++this.requests;
    this.unanswered++;
    this.dropped = [];
    const calls = waiting.map(({ call }) => call).join(",");
    try {
      const { format } = this.child;
      const views = waiting.map(({ view }) => view).filter((view) => view !== undefined);
      const { keys, bytes } = attachmentOf(format, views);
      const request = `{"id":${id},"drop":[${dropped.join(",")}],"calls":[${calls}]${keys}}`;
      const answers = await this.child.ask(id, waiting.length, request, bytes);
      waiting.forEach(({ view, resolve, reject }, index) => {
        const fault = faultIn(answers[index]);
        if (fault) reject(fault);
        else resolve(view && format.encoding !== null ? fromOutput(answers[index]) : answers[index]);
      });
    } catch (error) {
      for (const { reject } of waiting) reject(error);
    }
    this.unanswered--;
    this.sendSoon();
  }
}
