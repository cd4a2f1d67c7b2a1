// A hand in words: the phrases that a report shares, and the lines that a terminal shows.
import { listOf } from "../base/spelling.js";
import { type HandStory, isFaceDown, type ReplayNote, type StoryAction, type StoryPot } from "../formats/story.js";
import { streetName } from "../game/rules.js";
import { paragraph, printable, widthOf } from "./text.js";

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

/** Longer names push their own lines out, and no others. */
const WIDEST_NAME = 24;

export function noteLines(notes: readonly ReplayNote[], at: ReplayNote["at"]): string[] {
  const moment = at === "start" ? " in its factory" : at === "end" ? " in onHandEnd" : "";
  return notes
    .filter((note) => note.at === at)
    .flatMap(({ bot, kind, text }) => {
      const lines = text.split(/\r?\n/);
      if (kind === "print") return lines.map((line) => `    > ${bot}${moment}: ${line}`);
      if (kind === "values") return `    $ ${text}`;
      if (kind === "weights") return `    ~ ${bot} mixes ${text}`;
      return lines.map((line, index) => (index === 0 ? `    ! FAULT${moment}: ${bot} ${line}` : `    !   ${line}`));
    })
    .map(printable);
}

/** The line that goes above a hand. */
export function describeStakes({ stakes }: HandStory): string {
  const [ante, bringIn, smallBet, bigBet] = Object.values(stakes).map(formatChips);
  return `Ante ${ante}, bring-in ${bringIn}, bets ${smallBet} and ${bigBet}. Cards in [ ] are face down.`;
}

/** A hand as far as it has gone, in blocks of lines: the boards and the play of each street, the showdown, and the outcome. */
export function handBlocks(story: HandStory, notes: readonly ReplayNote[] = []): string[][] {
  const { seats, actions, community } = story;
  const names = seats.map(({ name }) => printable(name));
  const width = Math.min(WIDEST_NAME, Math.max(...names.map(widthOf)));
  const named = (seat: number): string =>
    `  ${seat} ${names[seat]}${" ".repeat(Math.max(0, width - widthOf(names[seat]!)))}  `;
  const boards = (street: number, shown: readonly number[], after: (seat: number) => string): string[] => [
    ...shown.map((seat) => `${named(seat)}${formatHeld(seats[seat]!.cards.slice(0, street))}${after(seat)}`),
    ...(street === 7 && community !== null ? [`  Community card: ${community}`] : []),
  ];

  const blocks: string[][] = [];
  let live = seats.map((_, seat) => seat);
  let pot = seats.reduce((sum, { ante }) => sum + ante, 0);
  for (let street = 3, index = 0; street <= story.street; street++) {
    const stackOf = (seat: number): string =>
      street > 3 || seats[seat]!.stack === null ? "" : `   stack ${formatChips(seats[seat]!.stack!)}`;
    const heading = [`${streetHeading(street)}, pot ${formatChips(pot)}`, ...boards(street, live, stackOf)];
    const play: string[] = [];
    for (; actions[index]?.street === street; index++) {
      const { seat, action } = actions[index]!;
      pot = actions[index]!.pot;
      play.push(
        ...noteLines(notes, index),
        `${named(seat)}${describeAction(story, index).padEnd(24)} pot ${formatChips(pot)}`,
      );
      if (action === "fold") live = live.filter((other) => other !== seat);
    }
    if (street === story.street) play.push(...noteLines(notes, index));
    blocks.push(heading, play);
  }
  if (story.pots.length === 0) return blocks;
  if (story.showdown) blocks.push(["Showdown", ...boards(7, live, (seat) => `   ${seats[seat]!.low ?? "not shown"}`)]);
  const nets = seats.map(({ chips }) => formatNet(chips!));
  const widest = Math.max(...nets.map((net) => net.length));
  const outcome = describeOutcome(story).flatMap((line) => paragraph(line).split("\n"));
  return [
    ...blocks,
    [...outcome, ...nets.map((net, seat) => named(seat) + net.padStart(widest)), ...noteLines(notes, "end")],
  ];
}
