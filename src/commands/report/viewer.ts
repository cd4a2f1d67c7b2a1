// The hands that a reader steps through. Every step is worded here, so that the page's script knows no rules.
import { type HandStory, storyAsSeenBy } from "../../formats/story.js";
import { describeAction, describeOutcome, formatChips, formatNet, streetsOf } from "../../output/hand.js";
import { printable } from "../../output/text.js";
import { leftToRight, Markup, markup } from "./html.js";
import type { Step, ViewerHand } from "./viewer-hand.js";

/** A raising war with no cap can run to many thousand actions. Past so many on a street, only its folds and its end are steps. */
const MOST_STEPS_OF_A_STREET = 40;

/** How a hand is to be shown. */
interface Showing extends Partial<Pick<ViewerHand, "isAsSeen" | "command">> {
  /** The seat that is marked, or the name of the bot in it. */
  readonly hero: number | string;
  /** What to say of some actions, by their index. */
  readonly remarks?: ReadonlyMap<number, string>;
  /** The index of the action to open at. */
  readonly action?: number;
}

function stepsOf(story: HandStory, { remarks, action: wanted }: Showing): Pick<ViewerHand, "steps" | "opensAt"> {
  let opensAt = 0;
  const steps: Step[] = [];
  for (const { street, heading, pot: before, from, to } of streetsOf(story)) {
    steps.push([street, formatChips(before), -1, `${heading} is dealt.`]);
    for (let index = from, next = from; index < to; index++) {
      const { seat, action, pot, chips } = story.actions[index]!;
      if (index >= from + MOST_STEPS_OF_A_STREET && action !== "fold" && index !== wanted && index < to - 1) continue;
      if (index > next)
        steps.push([street, formatChips(pot - chips), -1, `${index - next} more calls and raises follow.`]);
      next = index + 1;
      if (index === wanted) opensAt = steps.length;
      steps.push([street, formatChips(pot), seat, describeAction(story, index), printable(remarks?.get(index) ?? "")]);
    }
  }
  steps.push([story.street, steps.at(-1)![1], -1, leftToRight(printable(describeOutcome(story).join(" ")))]);
  return { steps, opensAt };
}

/** A button that holds a hand and opens it, or that is disabled if the hand cannot be told. */
export function handButton(label: Markup | string, story: HandStory | null, showing: Showing): Markup {
  if (!story) return markup`<button disabled>${label}</button>`;
  const { isAsSeen = false, command = "" } = showing;
  const hero = story.seats.findIndex(({ name }, seat) => showing.hero === name || showing.hero === seat);
  const seats = (isAsSeen ? storyAsSeenBy(story, hero) : story).seats.map(({ name, cards, chips, low }, seat) => ({
    name: printable(name),
    isHero: seat === hero,
    // A bet that nobody matched comes back as a pot, and is no win.
    isWinner: story.pots.some(
      ({ winners, contenders }, at) => winners.includes(seat) && (at === 0 || contenders.length > 1),
    ),
    cards: cards.map((card) => card ?? "??").join(" "),
    result: `${formatNet(chips!)}${low === null ? "" : ` with ${low}`}`,
  }));
  const hand = { command: printable(command), isAsSeen, community: story.community, seats, ...stepsOf(story, showing) };
  // With JSON's own escapes nothing can end the attribute, and its many double quotes stay short.
  const data = JSON.stringify(hand satisfies ViewerHand).replace(
    /['&<>]/g,
    (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`,
  );
  return markup`<button data-hand='${new Markup(data)}'>${label}</button>`;
}
