// The tables that the doctor seats a bot at, each made to bring one kind of decision about, and playing one of them.
import { AFTER_HAND, BEFORE_PLAY } from "../../bot/fault.js";
import { viewOf } from "../../bot/view.js";
import type { Hand } from "../../game/hand.js";
import { MAX_STACK, mostLoss, type Rules } from "../../game/rules.js";
import { MAX_SEATS, MIN_SEATS } from "../../game/seats.js";
import { isFreezeout, type Terms } from "../../match/terms.js";
import { writeSpot } from "../../kit/spot.js";
import type { TaskContext } from "../../play/tasks/context.js";
import { type Clock, timed } from "../../play/tasks/sample.js";
import { objectionTo } from "../../pool/loaded-bots.js";
import { Cut, type FaultReport, type Task } from "../../pool/task.js";

/** The built-in bots that fill the other seats. */
export const PARTNERS = ["loose", "random", "call", "raise"] as const;
type Partner = (typeof PARTNERS)[number];

/** The decisions that a scenario is there for. */
const AIMS = {
  any: (): boolean => true,
  allIn: (hand: Hand): boolean => hand.able !== hand.live || hand.toCall(hand.actor) === hand.stackOf(hand.actor),
  bringIn: (hand: Hand): boolean => hand.isBringIn,
  cap: (hand: Hand): boolean => hand.bets === hand.rules.cap,
  community: (hand: Hand): boolean => hand.community >= 0,
} as const;

export interface Scenario {
  readonly name: string;
  readonly aim: keyof typeof AIMS;
  readonly rules: Rules;
  readonly partners: readonly Partner[];
}

const MIXED: readonly Partner[] = ["loose", "random", "call", "loose", "random", "call", "raise"];

/**
 * The scenarios, as near to the given rules as their aims allow, at tables of `seats` or, for `null`, of any size. Those
 * that try a table's size come first, from the smallest. In a freezeout, a table shrinks.
 */
export function scenariosOf(terms: Terms, seats: number | null): Scenario[] {
  const given = terms.rules;
  const rules = typeof given.stack === "object" ? { ...given, stack: Math.max(...given.stack) } : given;
  const { ante, smallBet, bigBet } = rules;
  const capped: Rules = { ...rules, stack: "deep", cap: rules.cap === "none" ? 4 : Math.min(rules.cap, 4) };
  // At the highest stakes, a deep stack would not fit the engine's integers.
  const deep = mostLoss(capped) < MAX_STACK / 10 ? capped : { ...capped, stack: MAX_STACK };
  const short = [0, 1, 1.5 * smallBet, 2 * smallBet + bigBet / 2, 4 * bigBet, 8 * bigBet];
  // A small bet of 1 leaves no room for a smaller bring-in.
  const choice = { smallBet: Math.max(smallBet, 2), bringIn: Math.ceil((2 * smallBet) / 5) };
  const sizes = Array.from({ length: MAX_SEATS - MIN_SEATS + 1 }, (_, index) => MIN_SEATS + index).filter(
    (size) => seats === null || size === seats || (size < seats && isFreezeout(terms)),
  );
  const mixed = (size: number): Partner[] => MIXED.slice(0, size - 1);
  const stack = Array.from({ length: seats ?? short.length }, (_, seat) => {
    // A small table has the middling stacks, which run out in the course of a hand.
    const chips = short[(seat + (seats === null ? 0 : 2)) % short.length]!;
    return Math.min(Math.max(1, ante + Math.floor(chips)), MAX_STACK);
  });
  const scenarios: Scenario[] = [
    ...sizes.map((size): Scenario => ({ name: `${size} seats`, aim: "any", partners: mixed(size), rules })),
    { name: "short stacks", aim: "allIn", partners: mixed(stack.length), rules: { ...rules, stack } },
    {
      name: "bring-in choice",
      aim: "bringIn",
      partners: mixed(seats ?? 3),
      rules: rules.bringIn < smallBet ? deep : { ...deep, ...choice },
    },
    { name: "capped street", aim: "cap", partners: Array<Partner>((seats ?? 6) - 1).fill("raise"), rules: deep },
  ];
  // The deck runs short only at a full table. Nobody else folds or bets, so the bot sees the last card for nothing.
  const partners = Array<Partner>(MAX_SEATS - 1).fill("call");
  const community: Scenario = { name: "community card", aim: "community", partners, rules: deep };
  return sizes.includes(MAX_SEATS) ? [...scenarios, community] : scenarios;
}

/** What the bot in slot 0 did in some rounds of a scenario. */
export interface Observed extends Clock {
  hands: number;
  /** The decisions that the scenario is there for. */
  reached: number;
  /** The fault that ended these rounds, and the lines of the spot that it came in if it came in a decision. */
  fault: FaultReport | null;
  spot: string | null;
  /** Why the bot would not sit at this table, if it would not. */
  refusal?: string;
}

export function nothingObserved(): Observed {
  return { hands: 0, decisions: 0, reached: 0, ms: 0, slowestMs: 0, fault: null, spot: null };
}

/** Plays rounds of one scenario, counting and timing the decisions of the bot in slot 0. */
export default async function observe(context: TaskContext, task: Task<Scenario>): Promise<Observed> {
  const { aim, rules, partners } = task.input;
  const observed = nothingObserved();
  const terms = { ...context.job.terms, seats: partners.length + 1, duplicate: false, rules };
  const bot = context.bots.at(task.tables[0]!, 0);
  const { refusal } = await objectionTo(terms, bot);
  if (refusal !== undefined) return { ...observed, refusal };
  const match = context.makeMatch(
    {
      onHand() {
        observed.hands++;
      },
      onFault({ call }) {
        if (call.hand !== BEFORE_PLAY && call.step !== AFTER_HAND) observed.spot = writeSpot(viewOf(match.hand));
      },
    },
    terms,
  );

  const loadedBot = timed(bot, observed, () => (observed.reached += +AIMS[aim](match.hand)));
  try {
    // One match at a time, so that a decision's time is not that of a whole batch.
    await context.play({ ...task, alone: true }, task.to - task.from, () => ({
      match,
      begin(index) {
        const fixture = context.fixture(task, task.from + index, task.tables[0]!);
        return { ...fixture, loadedBots: fixture.loadedBots.with(0, loadedBot) };
      },
      end: () => {},
    }));
  } catch (error) {
    if (!(error instanceof Cut && error.outcome.kind === "fault")) throw error;
    observed.fault = error.outcome.fault;
  }
  return observed;
}
