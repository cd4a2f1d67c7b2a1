// The named task that deals for razz_gym: many tables that move in step. Each plays the matches that `run` would, and
// pauses when the caller is to act. They are reached over a socket, so that no batch passes through another process.
// A request is a byte for its kind, a 32-bit length, and that many bytes. The reply is the bytes of the tables' batch.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Mixture } from "../../bot/answer.js";
import type { Answer, Player } from "../../bot/contract.js";
import { describeView } from "../../bot/describe.js";
import { ACTIONS, encodeHand, type Encoding, encodingLength, mostBets, upperBounds } from "../../bot/encoding.js";
import { viewOf } from "../../bot/view.js";
import { writing } from "../../files/write.js";
import type { Intent } from "../../game/hand.js";
import { keyOf, type Keys, keysOf } from "../../game/keys.js";
import { fractionOf, type Key, keyedWord } from "../../game/stream.js";
import { CallCell, IDLE } from "../../bot/fault.js";
import { type Luck, luckFor } from "../../match/luck/luck.js";
import { type Match, type MatchListener, PAUSED } from "../../match/match.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { Cut, type Task } from "../../pool/task.js";
import { Batch, rewardOf } from "./batch.js";

const enum Kind {
  /** It holds the learner's action for each table. The last step's rewards are forgotten. */
  Step,
  /** It drops the matches under way, and begins the first ones of the seed that it holds, or with none, the next ones. */
  Reset,
  /** It holds an action for each table, of an opponent that the caller plays. */
  Answer,
  /** The tables' decisions in words are sent as news too, with `null` where a hand ended without one. */
  Describe,
}
const HEADER = 5;
/** A socket's whole path may have about a hundred bytes. */
const LONGEST_FOLDER = 80;

export default async function dealForGym(context: TaskContext, task: Task<Seating>): Promise<"closed" | "lost"> {
  // A task is begun again when its thread or its process is lost, but the hands under way went with it.
  if (task.pastNews?.length) return "lost";
  const { seats, rules } = context.job.terms;
  const { encoding, learners } = task.input;
  const batch = new Batch(task.input.tables, learners, encoding, seats);
  const tables = Array.from({ length: task.input.tables }, (_, index) => new Table(context, task.input, batch, index));

  const perform = async (kind: Kind, body: Buffer): Promise<unknown> => {
    if (kind === Kind.Describe) {
      const texts = tables.map(({ match: { hand } }) => (hand.actor < 0 ? null : describeView(viewOf(hand))));
      return context.tell({ texts });
    }
    if (kind === Kind.Reset) {
      const keys = body.length === 0 ? null : { ...keysOf(String(body)), opponents: keyOf(String(body), "opponents") };
      return Promise.all(tables.map(async (table) => table.reset(keys)));
    }
    if (kind === Kind.Step) for (const array of [batch.rewards, batch.ended]) array.fill(0);
    const waiting: Promise<unknown>[] = [];
    for (let index = 0; index < body.length; index++) {
      // A table whose number is no action's stays as it is.
      const later = body[index]! < ACTIONS.length ? tables[index]!.answer(body[index]!) : null;
      if (later !== null) waiting.push(later);
    }
    return Promise.all(waiting);
  };

  const socket = await accept((address) =>
    context.tell({
      address,
      length: encodingLength(encoding, seats),
      used: batch.width,
      bounds: encoding === 1 ? upperBounds(rules) : 1,
      // A player acts once on each street before the first bet or raise, and once after each. Only all-ins pass the cap.
      mostSteps: 5 * (1 + mostBets(rules) + (rules.stack === "deep" ? 0 : seats)),
    }),
  );
  return new Promise((resolve, reject) => {
    let request: Buffer = Buffer.alloc(0);
    socket.on("error", () => {}).on("close", () => resolve("closed"));
    socket.on("data", (chunk: Buffer) => {
      request = request.length === 0 ? chunk : Buffer.concat([request, chunk]);
      if (request.length < HEADER || request.length < HEADER + request.readUInt32LE(1)) return;
      perform(request[0]!, request.subarray(HEADER)).then(() => socket.write(batch.bytes), reject);
      request = Buffer.alloc(0);
    });
  });
}

/** Takes one connection, at an address that only this user can reach and that is gone afterwards. */
async function accept(announce: (address: string) => void): Promise<Socket> {
  const home = Buffer.byteLength(tmpdir()) <= LONGEST_FOLDER ? tmpdir() : "/tmp";
  const folder = process.platform === "win32" ? null : writing(home, () => mkdtempSync(join(home, "razz-")));
  const address = folder === null ? `\\\\.\\pipe\\razz-${randomUUID()}` : join(folder, "gym");
  const server = createServer().listen(address, () => announce(address));
  try {
    return ((await once(server, "connection")) as [Socket])[0];
  } finally {
    server.close();
    if (folder !== null) rmSync(folder, { recursive: true, force: true });
  }
}

interface Seating {
  readonly tables: number;
  readonly encoding: Encoding;
  /** The first so many entries are the caller's, and are paid: one, or one for each seat. */
  readonly learners: number;
  /** The opponents that the caller plays too, as entries. */
  readonly functions: readonly number[];
}

/** The calls that opponents have yet to answer, oldest first, each as the thread's current call showed it. */
const openCalls = new Set<Int32Array>();

/**
 * The caller's side of one match at a time. Of n tables, table t plays rounds t, t + n, t + 2n and so on, so no deal
 * comes twice. With one learner, the batch has that one's reward, and an actor is an entry. With more, both go by seat.
 * Where a step ended a hand, the observation and the actor are of the next.
 */
class Table implements MatchListener {
  readonly match: Match;
  readonly luck: Luck | null;
  /** The round of its next match, and the key that draws that match's opponents from the job's tables. */
  private round = 0;
  private draws!: Key;
  private hasActed = false;

  constructor(
    private readonly context: TaskContext,
    private readonly seating: Seating,
    private readonly batch: Batch,
    private readonly index: number,
  ) {
    this.match = context.makeMatch(this);
    this.luck = luckFor(context.job.terms);
  }

  reset(keys: (Keys & { opponents: Key }) | null): Promise<unknown> | null {
    if (keys) [this.match.keys, this.draws, this.round] = [keys, keys.opponents, this.index];
    this.match.halt();
    return this.playOn();
  }

  /** A hand that asked the learners nothing still takes one answer, so that every hand is an episode. */
  answer(intent: Intent): Promise<unknown> | null {
    const { hand } = this.match;
    if (hand.actor >= 0) hand.act(intent);
    else this.pay();
    return this.playOn();
  }

  onHand({ hand, slots, counter }: Match): void {
    this.luck?.addCards(hand, slots, counter);
  }

  onDraw({ hand, slots }: Match, weights: Mixture, intent: Intent): void {
    this.luck?.addDraw(hand, slots, weights, intent);
  }

  /** Plays to the caller's next turn. It gives a promise only if it must wait for an opponent, or one has faulted. */
  private playOn(): Promise<unknown> | null {
    const { match } = this;
    const { currentCall, bots } = this.context;
    let waiting = match.advance();
    for (; waiting === null && match.fault === null; waiting = match.advance()) this.begin();
    const kind = match.brokeDown ? "breakdown" : "fault";
    if (match.fault !== null) return Promise.reject(new Cut({ kind, fault: bots.report(match.fault) }));
    const call = waiting === PAUSED ? null : currentCall.slice(0, CallCell.Matches);
    if (call) openCalls.add(call);
    // If nothing moves from here on, the watchdog blames the oldest call. With none open, the time is the caller's own.
    currentCall[CallCell.Beat]!++;
    if (openCalls.size === 0) currentCall[CallCell.Step] = IDLE;
    else currentCall.set(openCalls.values().next().value!);
    return call && waiting!.then(() => (openCalls.delete(call), this.playOn()));
  }

  private begin(): void {
    const { match, round, context } = this;
    const { tables } = context.job;
    const table = Math.floor(fractionOf(keyedWord(this.draws, round, 0)) * tables.length);
    const loadedBots = tables[table]!.map((entry, slot) => {
      if (entry >= this.seating.learners && !this.seating.functions.includes(entry))
        return context.bots.at(table, slot);
      const player: Player = { act: () => this.ask(entry) };
      if (slot === 0) player.onHandEnd = () => (this.hasActed ? this.pay() : this.ask(entry));
      return { makePlayer: () => player };
    });
    this.hasActed = false;
    this.round += this.seating.tables;
    match.begin({ round, table, loadedBots, deals: match.terms.dealsPerMatch, stored: [] });
  }

  private ask(entry: number): Promise<Answer> {
    const { hand } = this.match;
    const { observations, actors, width } = this.batch;
    const at = this.index * width;
    observations.fill(0, at, at + width);
    if (hand.actor >= 0) encodeHand(hand, observations, at);
    actors[this.index] = this.seating.learners === 1 ? entry : Math.max(hand.actor, 0);
    if (entry < this.seating.learners) this.hasActed = true;
    return PAUSED;
  }

  private pay(): void {
    const { learners } = this.seating;
    const { hand, slots } = this.match;
    const { rewards, ended } = this.batch;
    for (let seat = 0; seat < hand.seats; seat++) {
      const slot = slots[seat]!;
      if (slot < learners)
        rewards[this.index * learners + (learners === 1 ? 0 : seat)] = rewardOf(hand, seat, this.luck, slot);
    }
    ended[this.index] = 1;
    this.hasActed = false;
    this.luck?.clear();
  }
}
