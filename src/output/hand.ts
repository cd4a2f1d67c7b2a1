// A hand in words: the phrases that a report shares, and the lines that a terminal shows.
import { listOf } from "../base/spelling.js";
import { type HandStory, isFaceDown, type ReplayNote, type StorySeat } from "../formats/story.js";
import { streetName } from "../game/rules.js";
import { paragraph, printable, widthOf } from "./text.js";

/** A street that was dealt, with the pot as it began, and its actions: those `from` one index up `to` another. */
type Street = Readonly<Record<"street" | "pot" | "from" | "to", number> & { heading: string }>;

export function* streetsOf(story: HandStory): Generator<Street> {
  const { seats, actions, street: last } = story;
  const antes = seats.reduce((sum, { ante }) => sum + ante, 0);
  for (let street = 3, from = 0, to = 0; street <= last; street++, from = to) {
    while (actions[to]?.street === street) to++;
    const heading = streetName(street).replace(/^./, (letter) => letter.toUpperCase());
    yield { street, heading, pot: actions[from - 1]?.pot ?? antes, from, to };
  }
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
  const { action, chips, to, allIn, street } = actions[index]!;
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

/** A sentence for each pot. */
export function describeOutcome({ seats, pots, showdown }: HandStory): string[] {
  const hasSidePots = pots.filter(({ contenders }) => contenders.length > 1).length > 1;
  return pots.map(({ chips, contenders, winners }, index) => {
    const takers = winners.map((seat) => seats[seat]!.name);
    const [names, amount] = [listOf(takers, "and"), formatChips(chips)];
    if (!showdown) return `${names} wins ${amount}: everyone else folded.`;
    if (contenders.length === 1) return `${names} takes back ${amount}, which no live player matched.`;
    const pot = hasSidePots ? `${index === 0 ? "the main pot" : "a side pot"} of ${amount}` : amount;
    const best = seats[winners[0]!]!.low;
    const beaten = contenders.flatMap((seat) => (winners.includes(seat) ? [] : (seats[seat]!.low ?? [])));
    const why = best === null ? "" : beaten.length > 0 ? `: ${best} beats ${listOf(beaten, "and")}` : ` with ${best}`;
    return `${names} ${winners.length > 1 ? "split" : "wins"} ${pot}${why}.`;
  });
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
  const live = new Set(seats.keys());
  const boards = (street: number, after: (seat: StorySeat) => string): string[] => [
    ...[...live].map(
      (seat) => `${named(seat)}${formatHeld(seats[seat]!.cards.slice(0, street))}${after(seats[seat]!)}`,
    ),
    ...(street === 7 && community !== null ? [`  Community card: ${community}`] : []),
  ];

  const blocks = [...streetsOf(story)].flatMap(({ street, heading, pot, from, to }) => {
    const dealt = boards(street, ({ stack }) => (street > 3 || stack === null ? "" : `   stack ${formatChips(stack)}`));
    const play = actions.slice(from, to).flatMap(({ seat, action, pot: after }, at) => {
      if (action === "fold") live.delete(seat);
      const words = describeAction(story, from + at).padEnd(24);
      return [...noteLines(notes, from + at), `${named(seat)}${words} pot ${formatChips(after)}`];
    });
    const unanswered = street === story.street ? noteLines(notes, to) : [];
    return [[`${heading}, pot ${formatChips(pot)}`, ...dealt], play.concat(unanswered)];
  });
  if (story.pots.length === 0) return blocks;
  if (story.showdown) blocks.push(["Showdown", ...boards(7, ({ low }) => `   ${low ?? "not shown"}`)]);
  const nets = seats.map(({ chips }) => formatNet(chips!));
  const widest = Math.max(...nets.map((net) => net.length));
  const outcome = describeOutcome(story).flatMap((line) => paragraph(line).split("\n"));
  const results = nets.map((net, seat) => named(seat) + net.padStart(widest));
  return [...blocks, [...outcome, ...results, ...noteLines(notes, "end")]];
}
