import type { HandStory } from "../../formats/story.js";
import { describeAddress } from "../../match/address.js";
import {
  describeAction,
  describeOutcome,
  formatChips,
  formatHeld,
  formatNet,
  streetHeading,
} from "../../output/story-words.js";
import { paragraph, printable, widthOf } from "../../output/text.js";
import type { Replay, ReplayNote } from "./replay.js";

/** Longer names push their own lines out, and no others. */
const WIDEST_NAME = 24;

function noteLines(notes: readonly ReplayNote[], at: ReplayNote["at"]): string[] {
  const moment = at === "start" ? " in its factory" : at === "end" ? " in onHandEnd" : "";
  return notes
    .filter((note) => note.at === at)
    .flatMap(({ bot, kind, text }) => {
      const lines = text.split(/\r?\n/);
      if (kind === "print") return lines.map((line) => `    > ${bot}${moment}: ${line}`);
      if (kind === "values") return `    $ ${text}`;
      if (kind === "weights") return `    ~ ${bot} mixes ${text}`;
      return lines.map((line, index) => (index === 0 ? `    ! FAULT${moment}: ${bot} ${line}` : `    !   ${line}`));
    });
}

function sectionsOf(story: HandStory, notes: readonly ReplayNote[]): string[][] {
  const { seats, actions, community } = story;
  const names = seats.map(({ name }) => printable(name));
  const width = Math.min(WIDEST_NAME, Math.max(...names.map(widthOf)));
  const named = (seat: number): string =>
    `  ${seat} ${names[seat]}${" ".repeat(Math.max(0, width - widthOf(names[seat]!)))}  `;
  const boards = (street: number, shown: readonly number[], after: (seat: number) => string): string[] => [
    ...shown.map((seat) => `${named(seat)}${formatHeld(seats[seat]!.cards.slice(0, street))}${after(seat)}`),
    ...(street === 7 && community !== null ? [`  Community card: ${community}`] : []),
  ];

  const sections: string[][] = [];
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
    sections.push(heading, play);
  }
  if (story.pots.length === 0) return [...sections, ["The hand stops here."]];
  if (story.showdown)
    sections.push(["Showdown", ...boards(7, live, (seat) => `   ${seats[seat]!.low ?? "not shown"}`)]);
  const nets = seats.map(({ chips }) => formatNet(chips!));
  const widest = Math.max(...nets.map((net) => net.length));
  const outcome = describeOutcome(story).flatMap((line) => paragraph(line).split("\n"));
  return [
    ...sections,
    [...outcome, ...nets.map((net, seat) => named(seat) + net.padStart(widest)), ...noteLines(notes, "end")],
  ];
}

/** A replayed hand as `razz replay` prints it. */
export function formatReplay({ source, seed, address, as, story, notes, graded }: Replay): string {
  const heading = [
    `${source}: ${seed === null ? `hand ${address.hand}` : `${describeAddress(address)}, seed ${seed}`}${as === null ? "" : `, as ${as} saw it`}`,
  ];
  if (story) {
    const [ante, bringIn, smallBet, bigBet] = Object.values(story.stakes).map(formatChips);
    heading.push(`Ante ${ante}, bring-in ${bringIn}, bets ${smallBet} and ${bigBet}. Cards in [ ] are face down.`);
  }
  if (graded) heading.push(...paragraph(`$ marks what each choice was worth, in chips. ${graded.note}`).split("\n"));
  return [heading, noteLines(notes, "start"), ...(story ? sectionsOf(story, notes) : [["The hand is never dealt."]])]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(printable).join("\n"))
    .join("\n\n");
}
