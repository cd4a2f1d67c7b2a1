import type { Player } from "../../bot/contract.js";
import type { LoadedBot } from "../../match/chair.js";
import type { Fixture, Match } from "../../match/match.js";
import { intentOf, letterAt, type Sample } from "../../match/record.js";
import { withStandIns } from "../../match/stand-in.js";
import type { TaskContext } from "./context.js";
import type { Task } from "../../pool/task.js";

export interface Asking {
  /** No entry has two from one round, so none is shown a deal twice. */
  readonly questions: readonly Sample[];
  /** For all entries together. Each is asked for at least `leastCalls` decisions all the same. */
  readonly mostMs: number;
  readonly leastCalls: number;
  /** By entry, for those that are too slow to be asked enough in turn: so many decisions, from many questions at once. */
  readonly atOnce?: ReadonlyMap<number, number>;
}

export interface Repeated {
  /** The questions that came out the same, as far as they were asked. */
  readonly passed: readonly Sample[];
  /** The entries that did not do as the questions say. */
  readonly differing: readonly number[];
}

const ANSWERS = ["fold", "call", "raise"] as const;

/** Questions that are asked at once get about this many decisions each, which is a few whole hands. */
const CALLS_FOR_A_QUESTION = 10;

/** Asks a fresh instance of each entry about its questions. The other seats do as they did, so no other bot is asked. */
export default async function repeat(context: TaskContext, task: Task<Asking>): Promise<Repeated> {
  const { questions, mostMs, leastCalls, atOnce } = task.input;
  const entryOf = ({ table, slot }: Sample): number => context.job.tables[table]![slot]!;
  const entries = new Set(questions.map(entryOf));
  const passed: Sample[] = [];
  const differing: number[] = [];
  for (const entry of entries) {
    const loaded = new Map<number, LoadedBot>();
    await context.bots.load([entry], loaded);
    const instance = loaded.get(entry)!;
    const wanted = atOnce?.get(entry);
    const own = questions
      .filter((each) => entryOf(each) === entry)
      .slice(0, wanted && Math.ceil(wanted / CALLS_FOR_A_QUESTION));
    const deadline = performance.now() + (wanted ? 0 : mostMs / entries.size);
    let calls = 0;
    const isDone = (): boolean =>
      differing.includes(entry) || (calls >= (wanted ?? leastCalls) && performance.now() >= deadline);
    await context.play({ ...task, alone: task.alone || !wanted }, own.length, () => {
      const examiner = new Examiner(context, isDone, () => (calls++, context.bots.count(entry, 1)));
      return {
        match: examiner.match,
        begin: (index) => examiner.begin(task, own[index]!, instance),
        end(index) {
          const { agreed, differs } = examiner;
          if (differs && !differing.includes(entry)) differing.push(entry);
          else if (!differs && agreed > 0) passed.push({ ...own[index]!, moves: own[index]!.moves.slice(0, agreed) });
        },
      };
    });
    instance.close?.();
  }
  return { passed, differing };
}

/** Plays one question at a time, and holds each move against it. */
class Examiner {
  readonly match: Match;
  /** How many of the question's moves have come out the same, and whether the next one did not. */
  agreed = 0;
  differs = false;
  private moves = "";
  private handStart = 0;
  private isOver = false;

  constructor(
    private readonly context: TaskContext,
    private readonly isDone: () => boolean,
    private readonly onCall: () => void,
  ) {
    const onHand = (): void => (this.goesOn() ? void (this.handStart = this.agreed) : this.match.halt());
    // Faults are for the run itself to report, in their proper order.
    this.match = context.makeMatch({ onHand }, { ...context.job.terms, onFault: "fold" });
  }

  begin(task: Task, { round, table, fresh, rotation, slot, moves }: Sample, instance: LoadedBot): Fixture {
    Object.assign(this, { moves, agreed: 0, handStart: 0, differs: false, isOver: this.isDone() });
    const follower: Player = { act: () => (this.goesOn() ? ANSWERS[intentOf(moves[this.agreed]!)] : "fold") };
    const asked = (player: Player): Player => ({
      act: (view) => {
        this.isOver = !this.goesOn() || this.isDone();
        return this.isOver ? "fold" : (this.onCall(), player.act(view));
      },
      ...(player.onHandEnd && { onHandEnd: (result) => player.onHandEnd!(result) }),
    });
    const fixture = this.context.fixture(task, round, table);
    const loadedBots = fixture.loadedBots.map((_, each): LoadedBot =>
      each === slot && !this.isOver ? withStandIns(instance, asked) : { makePlayer: () => follower },
    );
    return { ...fixture, loadedBots, fresh, only: rotation };
  }

  private goesOn(): boolean {
    const { history } = this.match.hand;
    while (!this.isOver && this.agreed < this.handStart + history.length) {
      this.differs = letterAt(history, this.agreed - this.handStart) !== this.moves[this.agreed];
      this.isOver = this.differs || ++this.agreed === this.moves.length;
    }
    return !this.isOver;
  }
}
