// Asking a bot about imagined hands. An asker is a player of its own, from an instance that plays no real hand. So its
// questions never reach the player at the table, and that player's cards and random stream never reach the asker.
import { isPromise, Mixture } from "../bot/answer.js";
import type { HandResult, Player } from "../bot/contract.js";
import { CallCell, faultOf, IDLE } from "../bot/fault.js";
import { formatCards } from "../game/cards.js";
import { type Hand, Intent } from "../game/hand.js";
import { listSeats, MAX_SEATS } from "../game/seats.js";
import { type Key, Stream } from "../game/stream.js";
import { lendMathRandom } from "../hosts/globals.js";
import { BY_SEAT, handOf, type State, stateAt } from "../kit/state.js";
import { stakesOf } from "../kit/table.js";
import type { LoadedBot } from "../match/chair.js";
import { PARTS_OF_A_CHIP } from "../match/kind.js";
import { Luck } from "../match/luck/luck.js";
import { Cut } from "../pool/task.js";
import type { TaskContext } from "./tasks/context.js";

export const INTENTS: readonly Intent[] = [Intent.Fold, Intent.Call, Intent.Raise];

/** By intent: the chance that an answer comes out as that in a hand, where folding may check and raising may call. */
export function chancesOf({ fold, call, raise }: Mixture, hand: Hand): number[] {
  const folds = hand.canFold() ? fold : 0;
  const raises = hand.canRaise() ? raise : 0;
  const total = fold + call + raise;
  return [folds / total, (call + (fold - folds) + (raise - raises)) / total, raises / total];
}

/** The bot that is asked. */
export interface Subject {
  readonly loadedBot: LoadedBot;
  /** Called before each call to it, so that a long search is not taken for a hang. */
  readonly beat: () => void;
}

/** How an imagined hand ended for a seat, from one of its decisions on. */
export interface Ending {
  readonly chips: number;
  /** The chips less the luck of the later cards: the same mean, with far less noise. */
  readonly worth: number;
}

/** Carries what the bot threw, which may be an outage, to tell it from a bug of ours. The message says when, since no hand can be replayed. */
export class ImaginedFault extends Error {}

/** How far a task has got with hands of its own. No result depends on it. */
export interface Pace {
  readonly hands: number;
  readonly questions: number;
  readonly ms: number;
  /** How many are asked at once. */
  readonly askers: number;
}

const NEWS_MS = 100;

/**
 * Does a task's work with the bot in slot 1 of table 0, which is blamed for a hang and for an {@link ImaginedFault}.
 * `work` is given its subject's `beat`, and a function to call after each hand, which tells the {@link Pace} as news.
 */
export async function questioning<T>(
  context: TaskContext,
  work: (beat: () => void, onProgress: (hands: number, askers?: number) => void) => Promise<T>,
): Promise<T> {
  const { currentCall, bots } = context;
  const call = { round: 0, table: 0, rotation: 0, hand: 0, step: 0, slot: 1 };
  currentCall[CallCell.Step] = call.slot;
  currentCall[CallCell.Returned] = IDLE;
  const began = performance.now();
  let last: Pace = { hands: 0, questions: 0, ms: 0, askers: 1 };
  const onProgress = (hands: number, askers = 1): void => {
    const pace = { hands, askers, questions: currentCall[CallCell.Beat]!, ms: performance.now() - began };
    if (pace.ms > last.ms + NEWS_MS || askers > last.askers) context.tell((last = pace));
  };
  try {
    return await work(() => currentCall[CallCell.Beat]!++, onProgress);
  } catch (error) {
    if (!(error instanceof ImaginedFault)) throw error;
    throw new Cut({ kind: "fault", fault: bots.report({ detail: error.message, ...faultOf(call, error.cause) }) });
  }
}

function describeQuestion(hand: Hand): string {
  const { actor, live, pot } = hand;
  const boards = listSeats(live & ~(1 << actor)).map((seat) => formatCards(hand.upCardsOf(seat)));
  return `in an imagined hand: ${formatCards(hand.cardsOf(actor))} against ${boards.join(", ")}; pot ${pot}, ${hand.toCall(actor)} to call`;
}

export class Asker {
  /** A hand for whoever uses this asker to imagine, which no other asker changes while an answer is awaited. */
  readonly state: State = stateAt(stakesOf({}));
  /** Feeds the player's `random()`. */
  readonly stream: Stream = new Stream();
  /** Whether the bot has drawn a random number, and whether it has answered a question with a promise. */
  hasDrawn = false;
  hasWaited = false;
  private player: Player | null = null;
  private luck: Luck | null = null;
  private asked: State | null = null;
  private readonly mixture = new Mixture();
  private readonly act = (): unknown => this.player!.act(this.asked!.view());
  private readonly read = (answer: unknown): Mixture => this.mixture.read(answer);
  private readonly random = (): number => {
    this.hasDrawn = true;
    return this.stream.fraction();
  };

  constructor(private readonly subject: Subject) {}

  /** Whether the player hears how hands end, and so may learn. */
  get listens(): boolean {
    return this.player!.onHandEnd !== undefined;
  }

  /** Makes the player. `key` and the asker's number seed the `random()` of its factory. */
  async open(key: Key, number: number = 0): Promise<this> {
    this.stream.seed(key, 0, -2 - number);
    this.player = await this.call(
      () => this.subject.loadedBot.makePlayer(this.random),
      (made) => made as Player,
    );
    return this;
  }

  close(): void {
    if (this.player) this.subject.loadedBot.dismiss?.(this.player);
  }

  /** The bot's answer for whoever is to act, which is good until the next question. The state must stay until it comes. */
  ask(state: State): Mixture | Promise<Mixture> {
    this.asked = state;
    const answer = this.call(this.act, this.read);
    if (answer !== this.mixture) this.hasWaited = true;
    return answer;
  }

  /**
   * Plays `intent` for the actor in a copy of `from`, and on to the end: that seat's turns by `policy`, and the others'
   * by the bot's answers, drawn from `stream`. `from` may change as soon as this returns.
   */
  playOut(from: State, intent: Intent, policy: (hand: Hand) => Intent): Ending | Promise<Ending> {
    const { state, stream } = this;
    const { actor: seat, seats, rules } = from;
    const invested = handOf(from).invested(seat);
    const luck = (this.luck ??= new Luck({ seats, duplicate: true, rules, start: [] }));
    luck.clearAfter(from.street);
    const hand = handOf(state.copyFrom(from).step(intent));

    const playOn = (answer: Mixture | null): Ending | Promise<Ending> => {
      for (; !state.done && hand.isLive(seat); answer = null) {
        if (state.actor === seat) {
          state.step(policy(hand));
          continue;
        }
        const given = answer ?? this.ask(state);
        if (isPromise(given)) return given.then(playOn);
        state.step(given.pick(stream.next()));
      }
      // Eight seats may be dealt what a folded seat never got, which the luck of an imagined hand takes to be gone.
      if (seats < MAX_SEATS) luck.addCards(hand, BY_SEAT, 0);
      const chips = hand.net(seat) + invested;
      return { chips, worth: chips - luck.parts[seat]! / PARTS_OF_A_CHIP };
    };
    return playOn(null);
  }

  /** Tells the player how a real hand ended, so that a bot that learns is asked as it now stands. */
  tell(result: HandResult): void | Promise<void> {
    this.asked = null;
    return this.call(
      () => this.player!.onHandEnd?.(result),
      () => {},
    );
  }

  private call<T>(bot: () => unknown, use: (value: unknown) => T): T | Promise<T> {
    this.subject.beat();
    try {
      const value = lendMathRandom(this.random, bot);
      return isPromise(value) ? Promise.resolve(value).then(use).catch(this.fail) : use(value);
    } catch (error) {
      return this.fail(error);
    }
  }

  private readonly fail = (cause: unknown): never => {
    const when = this.asked ? describeQuestion(handOf(this.asked)) : this.player ? "in onHandEnd" : "in its factory";
    throw new ImaginedFault(when, { cause });
  };
}

/**
 * A player answers one question at a time, so many questions at once take as many askers. Which asker gets which
 * question depends on nothing but their order, however long the answers take.
 */
export class Askers {
  readonly all: Asker[] = [];

  /** `key` seeds their factories. */
  constructor(
    private readonly subject: Subject,
    private readonly key: Key,
  ) {}

  /** Opens askers until there are so many. */
  async open(count: number): Promise<this> {
    const first = this.all.length;
    while (this.all.length < count) this.all.push(new Asker(this.subject));
    await Promise.all(this.all.slice(first).map((asker, index) => asker.open(this.key, first + index)));
    return this;
  }

  close(): void {
    for (const asker of this.all) asker.close();
  }

  /** See {@link Asker.tell}. */
  async tell(result: HandResult): Promise<void> {
    if (this.all[0]!.listens) await this.map(this.all.length, (asker) => asker.tell(result));
  }

  /** Calls `use` for each index below `count`, in order, with as many calls under way as there are askers. */
  async map<T>(count: number, use: (asker: Asker, index: number) => T | Promise<T>): Promise<T[]> {
    const { all } = this;
    const results: T[] = [];
    while (results.length < count) {
      const from = results.length;
      if (all.length === 1) {
        // A bot that answers at once is asked millions of times, and must not cost a promise each time.
        const result = use(all[0]!, from);
        results.push(isPromise(result) ? await result : result);
      } else {
        const asked = all.slice(0, count - from).map(async (asker, index) => use(asker, from + index));
        results.push(...(await Promise.all(asked)));
      }
    }
    return results;
  }
}
