// What runs inside the sandbox, before the bot. It goes in as text, so `inside` may use nothing else of this file.
// The bot can tamper with all of it, and harms only itself: the host trusts nothing that comes out.
import type { Bot, Player, Setup, View, ViewData } from "../../bot/contract.js";
import { ACTION_NAMES, type ActionName } from "../../game/history.js";
import { At, OfAction, OfSeat } from "../packed-view.js";

/** All that reaches out of the sandbox. */
export interface Outside {
  readonly random: () => number;
  readonly print: (text: string) => void;
  readonly file: (name: string) => ArrayBuffer;
  /** Ends a call, with JSON of `{ value }` or `{ error, stack }`. */
  readonly reply: (json: string) => void;
}

/** The host's ways in. Text is JSON. Those that run the bot's code end with a `reply`. */
export interface Inside {
  /** Takes the params, `isFreezeout` and the names of the files. */
  setUp(setup: string): void;
  /** Takes the rules of the views that follow. */
  setRules(rules: string): void;
  /** Takes the module's exports, or a promise of them. */
  keep(exports: object): void;
  /** Takes what the module threw. */
  fail(error: unknown): void;
  hasFactory(): void;
  checkTable(table: string): void;
  makePlayer(): void;
  /** Takes a packed view. For a plain answer it gives that word's place, and no `reply`. */
  act(view: ArrayBuffer): number | void;
  onHandEnd(result: string): void;
}

/** A plain answer goes out as its place here, and an action comes in as its place among its names. */
export const ANSWERS: readonly string[] = ["fold", "check", "call", "bet", "raise"];

/** The code of a function from the {@link Outside} to the {@link Inside}. */
export const INSIDE: string = `(outside) => (${String(inside)})(outside, ...${JSON.stringify([ACTION_NAMES, ANSWERS])})`;

/** Sets up the globals. */
function inside({ random, print, file, reply }: Outside, actions: ActionName[], answers: string[]): Inside {
  const { parse, stringify } = JSON;
  const parseFrozen = (json: string): never => parse(json, (_, value) => Object.freeze(value)) as never;
  let player: Player;
  let rules: View["rules"];
  let setup: { params: Setup["params"]; isFreezeout: boolean; names: string[] };
  let exported: { default?: { default?: unknown } } | Promise<never>;

  const show = (item: unknown): string =>
    typeof item === "object" && item !== null && !(item instanceof Error) ? stringify(item) : String(item);
  const log = (...items: unknown[]): void => print(`${items.map(show).join(" ")}\n`);
  function noClock(): never {
    throw new Error("the sandbox has no clock");
  }
  Math.random = random;
  Object.assign(globalThis, {
    console: { log, info: log, warn: log, error: log, debug: log },
    Date: Object.assign(noClock, { now: noClock }),
    TextDecoder: class {
      decode(bytes: Uint8Array): string {
        let text = "";
        for (let at = 0; at < bytes.length; at += 4096) text += String.fromCharCode(...bytes.subarray(at, at + 4096));
        return decodeURIComponent(escape(text)).replace(/^\ufeff/, "");
      }
    },
  });

  const checkSeat = (seat: number, seats: number): number => {
    if (typeof seat === "number" && seat >>> 0 === seat && seat < seats) return seat;
    throw new RangeError(`there is no seat ${String(seat)}: this hand has seats 0 to ${seats - 1}`);
  };
  const checkRank = (rank: number): number => {
    if (typeof rank === "number" && rank >>> 0 === rank && rank >= 1 && rank <= 13) return rank;
    throw new RangeError(`there is no rank ${String(rank)}: ranks go from 1 (ace) to 13 (king)`);
  };
  const listOf = <T>(length: number, item: (index: number) => T): T[] =>
    Array.from({ length }, (_, index) => item(index));

  // Each view has cells of its own. Its numbers are plain fields, which cost no steps, and all views share the rest.
  const CELLS = Symbol("cells");
  type Packed = View & { [CELLS]: Int32Array & { history?: View["history"] } };
  /** For a method that was taken off its view. */
  let latest: Int32Array;

  const bySeat = (cell: OfSeat) =>
    function (this: Packed | undefined, seat: number): number {
      const cells = this?.[CELLS] ?? latest;
      return cells[At.Blocks + OfSeat.Size * checkSeat(seat, cells[At.Seats]!) + cell]!;
    };
  const byRank = (first: At) =>
    function (this: Packed | undefined, rank: number): number {
      return (this?.[CELLS] ?? latest)[first + checkRank(rank) - 1]!;
    };
  const liveAt = bySeat(OfSeat.IsLive);
  /** Up to seven cells. QuickJS makes a list from a literal several times more quickly than it grows one. */
  const listAt = (cells: Int32Array, at: number, length: number): unknown[] => {
    const list = [cells[at], cells[at + 1], cells[at + 2], cells[at + 3], cells[at + 4], cells[at + 5], cells[at + 6]];
    list.length = length;
    return list;
  };
  const historyIn = (cells: Int32Array): View["history"] => {
    const history = [];
    for (let at = At.Blocks + OfSeat.Size * cells[At.Seats]!; at < cells[At.Length]!; at += OfAction.Size) {
      history.push({
        seat: cells[at + OfAction.Seat]!,
        street: cells[at + OfAction.Street]!,
        action: actions[cells[at + OfAction.Action]!]!,
        chips: cells[at + OfAction.Chips]!,
      });
    }
    return history;
  };
  // prettier-ignore
  const keysInOrder: (keyof ViewData)[] = [
    "seat", "seats", "street", "rules", "pot", "toCall", "betSize", "canRaise", "bets", "isBringIn", "cards", "low",
    "rankMask", "lowCards", "upCards", "board", "seen", "opponents", "isLive", "toAct", "stack", "stackOf", "invested",
    "bringInSeat", "lastRaiser", "player", "history",
  ];

  // As in a module, a list is new each time that it is asked for, so a bot may sort it.
  const shared: object & ThisType<Packed> = {
    get cards(): unknown {
      return listAt(this[CELLS], At.Cards, this[CELLS][At.Street]!);
    },
    get opponents(): unknown {
      return listAt(this[CELLS], At.Opponents, this[CELLS][At.OpponentCount]!);
    },
    get history(): unknown {
      // It is unpacked once, since that costs steps.
      const cells = this[CELLS];
      return (cells.history ??= historyIn(cells)).slice();
    },
    upCards(this: Packed | undefined, seat: number): unknown {
      const cells = this?.[CELLS] ?? latest;
      const block = At.Blocks + OfSeat.Size * checkSeat(seat, cells[At.Seats]!);
      return listAt(cells, block + OfSeat.UpCards, cells[block + OfSeat.Shown]!);
    },
    isLive(this: Packed | undefined, seat: number): boolean {
      return liveAt.call(this, seat) === 1;
    },
    lowCards: byRank(At.LowCards),
    seen: byRank(At.Seen),
    board: bySeat(OfSeat.Board),
    stackOf: bySeat(OfSeat.Stack),
    invested: bySeat(OfSeat.Invested),
    player: bySeat(OfSeat.Player),
    toJSON(this: Packed | undefined): object {
      const view = viewOf(this?.[CELLS] ?? latest, this?.rules ?? rules);
      const plain = (key: keyof ViewData): unknown => {
        const part = view[key];
        if (typeof part !== "function") return part;
        if (key === "lowCards" || key === "seen") return listOf(14, (rank) => rank && view[key](rank));
        return listOf<unknown>(view.seats, part.bind(view));
      };
      return Object.fromEntries(keysInOrder.map((key) => [key, plain(key)]));
    },
  };

  const viewOf = (cells: Int32Array, itsRules: View["rules"]): Packed =>
    ({
      __proto__: shared,
      [CELLS]: cells,
      seat: cells[At.Seat],
      seats: cells[At.Seats],
      street: cells[At.Street],
      rules: itsRules,
      pot: cells[At.Pot],
      toCall: cells[At.ToCall],
      betSize: cells[At.BetSize],
      canRaise: cells[At.CanRaise] === 1,
      bets: cells[At.Bets],
      isBringIn: cells[At.IsBringIn] === 1,
      low: cells[At.Low],
      rankMask: cells[At.RankMask],
      toAct: cells[At.ToAct],
      stack: cells[At.Stack],
      bringInSeat: cells[At.BringInSeat]! < 0 ? null : cells[At.BringInSeat],
      lastRaiser: cells[At.LastRaiser]! < 0 ? null : cells[At.LastRaiser],
    }) as never;

  /** A result, with each of its lists by seat turned back into a method. */
  const resultOf = (json: string): never => {
    const result = parse(json) as Record<string, unknown[]> & { seats: number };
    for (const name of ["player", "upCards", "shown", "net"]) {
      const list = result[name]!;
      result[name] = ((seat: number): unknown => {
        const item = list[checkSeat(seat, list.length)];
        return Array.isArray(item) ? item.slice() : item;
      }) as never;
    }
    const { history } = result;
    Object.defineProperty(result, "history", { get: () => history!.slice() });
    return Object.assign(result, { toJSON: (): unknown => parse(json) }) as never;
  };

  const factory = async (): Promise<Bot | undefined> => {
    const { default: made } = await exported;
    return [made, made?.default].find((each) => typeof each === "function") as Bot | undefined;
  };
  const given = (): Pick<Setup, "params" | "files"> => {
    const files: Record<string, Uint8Array> = {};
    for (const name of setup.names) {
      let bytes: Uint8Array | undefined;
      Object.defineProperty(files, name, { enumerable: true, get: () => (bytes ??= new Uint8Array(file(name))) });
    }
    return { params: setup.params, files };
  };
  const succeed = (value: unknown): void => reply(stringify({ value }));
  const fail = (error: unknown): void =>
    reply(stringify({ error: show(error).slice(0, 1000), stack: String((error as Error)?.stack).slice(0, 4000) }));
  const settle = (work: () => unknown): void => void (async () => succeed(await work()))().catch(fail);

  const places = Object.create(null) as Record<string, number | undefined>;
  answers.forEach((answer, place) => (places[answer] = place));
  const Cells = Int32Array;

  return {
    setUp: (json) => void (setup = parseFrozen(json)),
    setRules: (json) => void (rules = parseFrozen(json)),
    keep: (exports) => void (exported = exports),
    fail,
    hasFactory: () => settle(async () => (await factory()) !== undefined),
    checkTable: (json) => settle(async () => (await factory())!.checkTable?.(parseFrozen(json), given())),
    makePlayer: () =>
      settle(async () => {
        player = await (await factory())!({ ...given(), random, isFreezeout: setup.isFreezeout });
        return typeof player?.act === "function" ? { listens: player.onHandEnd !== undefined } : null;
      }),
    act(view) {
      try {
        const answer = player.act(viewOf((latest = new Cells(view)), rules));
        const place = typeof answer === "string" ? places[answer] : undefined;
        if (place !== undefined) return place;
        return typeof (answer as PromiseLike<unknown> | null)?.then === "function"
          ? settle(() => answer)
          : succeed(answer);
      } catch (error) {
        return fail(error);
      }
    },
    onHandEnd: (json) => settle(() => Promise.resolve(player.onHandEnd?.(resultOf(json))).then(() => null)),
  };
}
