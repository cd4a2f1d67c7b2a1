// The hands that a reader steps through. Every step is worded here, so that the page's script knows no rules.
import { type HandStory, storyAsSeenBy } from "../../formats/story.js";
import { describeAction, describeOutcome, formatChips, formatNet, streetHeading } from "../../output/hand.js";
import { printable } from "../../output/text.js";
import { leftToRight, Markup, markup } from "./html.js";
import type { Step, ViewerHand } from "./viewer-hand.js";

/** A raising war with no cap can run to many thousand actions. Past so many on a street, only its folds and its end are steps. */
const MOST_STEPS_OF_A_STREET = 40;

/** How a hand is to be shown. */
interface Showing {
  /** The seat that is marked. */
  readonly hero: number;
  /** Whether it is shown only as that seat saw it. */
  readonly isAsSeen?: boolean;
  readonly command?: string;
  /** What to say of some actions, by their index. */
  readonly remarks?: ReadonlyMap<number, string>;
  /** The index of the action to open at. */
  readonly action?: number;
}

function stepsOf(story: HandStory, { remarks, action: wanted }: Showing): Pick<ViewerHand, "steps" | "opensAt"> {
  let opensAt = 0;
  const { actions } = story;
  const steps: Step[] = [];
  let pot = story.seats.reduce((sum, { ante }) => sum + ante, 0);
  for (let street = 3, index = 0; street <= story.street; street++) {
    steps.push([street, formatChips(pot), -1, `${streetHeading(street)} is dealt.`]);
    for (let count = 0, skipped = 0; actions[index]?.street === street; index++, count++) {
      const { seat, action } = actions[index]!;
      pot = actions[index]!.pot;
      if (
        count >= MOST_STEPS_OF_A_STREET &&
        action !== "fold" &&
        index !== wanted &&
        actions[index + 1]?.street === street
      ) {
        skipped++;
        continue;
      }
      if (skipped > 0)
        steps.push([street, formatChips(pot - actions[index]!.chips), -1, `${skipped} more calls and raises follow.`]);
      skipped = 0;
      if (index === wanted) opensAt = steps.length;
      steps.push([street, formatChips(pot), seat, describeAction(story, index), printable(remarks?.get(index) ?? "")]);
    }
  }
  steps.push([story.street, formatChips(pot), -1, leftToRight(printable(describeOutcome(story).join(" ")))]);
  return { steps, opensAt };
}

function viewerHand(story: HandStory, showing: Showing): ViewerHand {
  return {
    command: printable(showing.command ?? ""),
    isAsSeen: showing.isAsSeen ?? false,
    community: story.community,
    seats: (showing.isAsSeen ? storyAsSeenBy(story, showing.hero) : story).seats.map(
      ({ name, cards, chips, low }, seat) => ({
        name: printable(name),
        isHero: seat === showing.hero,
        // A bet that nobody matched comes back as a pot, and is no win.
        isWinner: story.pots.some(
          ({ winners, contenders }, pot) => winners.includes(seat) && (pot === 0 || contenders.length > 1),
        ),
        cards: cards.map((card) => card ?? "??").join(" "),
        result: `${formatNet(chips!)}${low === null ? "" : ` with ${low}`}`,
      }),
    ),
    ...stepsOf(story, showing),
  };
}

/** The hands of one page, and what shows them. */
export class Viewer {
  private readonly hands: ViewerHand[] = [];

  /** A button that opens a hand, or that is disabled if the hand cannot be told. */
  button(label: Markup | string, story: HandStory | null, showing: Showing): Markup {
    if (!story) return markup`<button disabled>${label}</button>`;
    return markup`<button data-hand="${this.hands.push(viewerHand(story, showing)) - 1}">${label}</button>`;
  }

  /** The script moves it to the button that opened it. Its controls come first, so that nothing that grows can push them about. */
  draw(): Markup {
    // Nothing in the data can end its element.
    const data = new Markup(JSON.stringify(this.hands).replaceAll("<", "\\u003c"));
    return markup`<div id="viewer" tabindex="0" role="group" aria-label="Hand viewer" hidden>
      <div class="controls"><button id="first">Start</button><button id="back">‹ Back</button>
        <input id="step" type="range" min="0" value="0" aria-label="Step">
        <button id="next" class="main">Next ›</button><button id="last">End</button></div>
      <div class="felt"><div class="side" id="far"></div>
        <div class="centre"><span id="pot"></span><span class="cards" id="community"></span></div>
        <div class="side" id="near"></div></div>
      <p id="story" aria-live="polite"></p>
      <p class="hint">★ marks the chosen bot. Hatched cards were dealt face down. The arrow keys step too.
        <span id="terminal">In a terminal: <code id="command"></code></span></p></div>
      <script type="application/json" id="hands">${data}</script>`;
  }
}
