// A hand in words, for the terminal and the report alike.
import { listOf } from "../base/spelling.js";
import { type HandStory, isFaceDown, type StoryAction, type StoryPot } from "../formats/story.js";
import { streetName } from "../game/rules.js";

export function streetHeading(street: number): string {
  return streetName(street).replace(/^./, (letter) => letter.toUpperCase());
}

/** Chips, or a record's money, without the noise of binary fractions. */
export function formatChips(chips: number): string {
  return String(Number(chips.toFixed(6))).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ",");
}

/** `[As 2d] Kh 4c`: brackets hold the cards that are face down. */
export function formatHeld(cards: readonly (string | null)[]): string {
  return cards
    .map((card, index) => (isFaceDown(index) ? `[${card ?? "??"}]` : (card ?? "??")))
    .join(" ")
    .replace("] [", " ");
}

/** `+12`, `-5`, `0`. */
export function formatNet(chips: number): string {
  return `${chips > 0 ? "+" : ""}${formatChips(chips)}`;
}

/** What follows a player's name: `raises to 10`. */
export function describeAction({ actions }: HandStory, index: number): string {
  const { action, chips, to, allIn, street } = actions[index] as StoryAction;
  const completes = street === 3 && actions[0]!.action === "bringIn";
  const words = {
    bringIn: `brings in for ${formatChips(chips)}`,
    check: "checks",
    call: `calls ${formatChips(chips)}`,
    bet: `${completes ? "completes to" : "bets"} ${formatChips(to)}`,
    raise: `raises to ${formatChips(to)}`,
    fold: "folds",
  };
  return `${words[action]}${allIn ? ", all-in" : ""}`;
}

function describePot(
  { seats, pots, showdown }: HandStory,
  { chips, contenders, winners }: StoryPot,
  index: number,
): string {
  const names = listOf(
    winners.map((seat) => seats[seat]!.name),
    "and",
  );
  const amount = formatChips(chips);
  if (!showdown) return `${names} wins ${amount}: everyone else folded.`;
  if (contenders.length === 1) return `${names} takes back ${amount}, which no live player matched.`;
  const hasSidePots = pots.filter((pot) => pot.contenders.length > 1).length > 1;
  const pot = hasSidePots ? `${index === 0 ? "the main pot" : "a side pot"} of ${amount}` : amount;
  const best = seats[winners[0]!]!.low;
  const beaten = contenders.flatMap((seat) => (winners.includes(seat) ? [] : (seats[seat]!.low ?? [])));
  const why = best === null ? "" : beaten.length > 0 ? `: ${best} beats ${listOf(beaten, "and")}` : ` with ${best}`;
  return `${names} ${winners.length > 1 ? "split" : "wins"} ${pot}${why}.`;
}

/** A sentence for each pot. */
export function describeOutcome(story: HandStory): string[] {
  return story.pots.map((pot, index) => describePot(story, pot, index));
}
