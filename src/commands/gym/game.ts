// States in batches, for RazzGame. The caller keeps them, as rows of text, so nothing is remembered between its calls.
import { setImmediate } from "node:timers/promises";
import { InputError } from "../../base/errors.js";
import { deepFreeze } from "../../base/json.js";
import type { Answer, Player, ViewData } from "../../bot/contract.js";
import { encodeHand, type Encoding, encodingLength } from "../../bot/encoding.js";
import { Stakes } from "../../game/betting.js";
import { cardsDealt } from "../../game/dealer.js";
import type { Hand } from "../../game/hand.js";
import { keyOf } from "../../game/keys.js";
import type { Rules } from "../../game/rules.js";
import { MAX_SEATS } from "../../game/seats.js";
import { Stream } from "../../game/stream.js";
import { dealAsInRun } from "../../kit/environment.js";
import { BY_SEAT, handOf, State, stateAt } from "../../kit/state.js";
import { stakesOf } from "../../kit/table.js";
import type { LoadedBot } from "../../match/chair.js";
import { luckFor } from "../../match/luck/luck.js";
import type { Terms } from "../../match/terms.js";
import { loadFile } from "../../play/make-player.js";
import { objectionTo } from "../../pool/loaded-bots.js";
import { Batch, rewardOf } from "./batch.js";

/** Callers pickle their states, so another layout of a row is another version. */
const VERSION = 1;
/** A row has a character for each seat's player, each card and each action: its number, counted from "#". */
const FIRST_CHARACTER = 35;
const NO_KEY = [0, 0, 0, 0] as const;

interface States {
  readonly table: { readonly version: number; readonly rules: Rules; readonly stacks: readonly number[] };
  readonly rows: readonly string[];
}

export type GameCall =
  | { readonly call: "deal"; readonly deals: readonly number[]; readonly seed: string }
  | { readonly call: "fromView"; readonly view: ViewData; readonly count: number; readonly seed: string }
  | ({ readonly call: "step"; readonly actions: readonly number[] } & States)
  | ({ readonly call: "resample"; readonly seats: readonly number[]; readonly seed: string } & States)
  | ({ readonly call: "playOut"; readonly bots: readonly string[]; readonly seed: string } & States)
  | ({ readonly call: "view" } & States);

interface Reply {
  readonly line: object;
  /** Those of a batch. The next reply writes over them. */
  readonly bytes: Uint8Array;
}

export type Game = (call: GameCall) => Promise<Reply>;

export function openGame(terms: Terms, encoding: Encoding, hasKeys: boolean, signal: AbortSignal): Game {
  const luck = luckFor(terms);
  const loaded = new Map<string, LoadedBot>();
  /** Of the state in hand. */
  const [players, deck] = [new Uint8Array(MAX_SEATS), new Uint8Array(52)];
  let text = Buffer.alloc(0);
  let buffer: ArrayBufferLike | undefined;
  return answer;

  async function answer(call: GameCall): Promise<Reply> {
    // Each kind of call has numbers of its own, so one seed may serve for the cards and for their rollouts.
    const key = "seed" in call ? keyOf(call.seed, call.call === "deal" ? "cards" : call.call) : NO_KEY;
    const stream = new Stream().seed(key, 0, 0);
    const random = (): number => stream.fraction();
    if (call.call === "deal") {
      const state = stateAt(stakesOf(terms), players);
      return collect(state, call.deals.length, (index) =>
        dealAsInRun(handOf(state), players, terms, key, call.deals[index]!),
      );
    }
    if (call.call === "fromView") {
      const state = State.from(call.view, random);
      players.set(call.view.player);
      return collect(state, call.count, () => state.resample(state.actor, random));
    }
    const { table, rows } = call;
    if (table.version !== VERSION) throw new InputError("these states are of a later release of Razz Arena");
    const state = stateAt(new Stakes(deepFreeze(table.rules), table.stacks), players);
    if (call.call === "view") return { line: { view: load(state, rows[0]!).view() }, bytes: new Uint8Array(0) };
    const bots = call.call === "playOut" ? await playersAt(state, call.bots, random) : [];
    return collect(state, rows.length, (index) => {
      if (load(state, rows[index]!).done) return;
      if (call.call === "step") state.step(call.actions[index]!);
      else if (call.call === "resample") state.resample(call.seats[index]!, random);
      else while (!state.done) state.step(bots[state.actor]!.act(state.view()) as Answer, random);
    });
  }

  /** The players are made anew for each call, so that its seed fixes its result. */
  async function playersAt(state: State, names: readonly string[], random: () => number): Promise<Player[]> {
    const made: Player[] = [];
    for (const name of names) {
      if (!loaded.has(name)) loaded.set(name, await loadFile(name, "play_out"));
      const bot = loaded.get(name)!;
      const { refusal } = await objectionTo({ ...terms, seats: state.seats, rules: state.rules }, bot);
      if (refusal !== undefined) throw new InputError(`${name} cannot play these hands. ${refusal}`);
      made.push((await bot.makePlayer(random)) as Player);
    }
    return made;
  }

  /** Describes what `state` is after each of so many calls of `become`. */
  async function collect(state: State, count: number, become: (index: number) => unknown): Promise<Reply> {
    const hand = handOf(state);
    const { seats, rules, antes, limits } = hand.stakes;
    // A new buffer for each call would cost more in garbage collection than all the rest.
    const batch = new Batch(count, seats, encoding, seats, buffer);
    const { rewards, observations, actors, ended, width: used } = batch;
    buffer = batch.bytes.buffer;
    const rows: string[] = [];
    const keys: string[] = [];
    for (let index = 0; index < count; index++) {
      // The caller may have gone, and a slow bot's rollouts would outlive it.
      if (index % 64 === 63) await setImmediate().then(() => signal.throwIfAborted());
      become(index);
      actors[index] = hand.actor;
      ended[index] = +state.done;
      rows.push(rowOf(hand));
      if (hasKeys) keys.push(state.done ? "" : state.key());
      if (!state.done) {
        encodeHand(hand, observations, index * used);
        continue;
      }
      luck?.clear();
      luck?.addCards(hand, BY_SEAT, index);
      for (let seat = 0; seat < seats; seat++) rewards[index * seats + seat] = rewardOf(hand, seat, luck, seat);
    }
    const table = { version: VERSION, rules, stacks: limits.map((limit, seat) => limit + antes[seat]!) };
    const line = { table, rows, keys, used, length: encodingLength(encoding, seats) };
    return { line, bytes: batch.bytes };
  }

  function rowOf(hand: Hand): string {
    const { deal, history, seats } = hand;
    const moves = seats + cardsDealt(seats);
    if (text.length < moves + history.length) text = Buffer.alloc(2 * (moves + history.length));
    deal.save(deck);
    for (let seat = 0; seat < seats; seat++) text[seat] = FIRST_CHARACTER + players[seat]!;
    for (let at = seats; at < moves; at++) text[at] = FIRST_CHARACTER + deck[at - seats]!;
    for (let at = 0; at < history.length; at++) text[moves + at] = FIRST_CHARACTER + hand.intentAt(at);
    return text.toString("latin1", 0, moves + history.length);
  }

  function load(state: State, row: string): State {
    const hand = handOf(state);
    const { seats, history } = hand;
    const moves = seats + cardsDealt(seats);
    for (let seat = 0; seat < seats; seat++) players[seat] = row.charCodeAt(seat) - FIRST_CHARACTER;
    for (let at = seats; at < moves; at++) deck[at - seats] = row.charCodeAt(at) - FIRST_CHARACTER;
    hand.deal.load(deck, seats);
    hand.start();
    while (hand.actor >= 0 && moves + history.length < row.length)
      hand.act(row.charCodeAt(moves + history.length) - FIRST_CHARACTER);
    return state;
  }
}
