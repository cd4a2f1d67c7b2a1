// The person's side of a game: the table as their seat sees it, and their keys or words.
import { on } from "node:events";
import { createInterface, emitKeypressEvents, type Key } from "node:readline";
import { InputError } from "../../base/errors.js";
import type { ViewData } from "../../bot/contract.js";
import { costOfRaise } from "../../bot/describe.js";
import { type HandStory, storyAsSeenBy } from "../../formats/story.js";
import { describeLow } from "../../game/low.js";
import { describeStakes, formatChips, formatHeld, formatNet, handBlocks, noteLines } from "../../output/hand.js";
import {
  counted,
  formatInterval,
  formatSigned,
  paragraph,
  printable,
  shellWord,
  widthOf,
  wrap,
} from "../../output/text.js";
import type { Scene } from "./task.js";

/** A key: a move as a record has it, or `q` to quit. */
type Choice = "f" | "c" | "r" | "q";

const WORDS = new Map<string, Choice>(
  Object.entries({ fold: "f", check: "f", call: "c", bet: "r", raise: "r", quit: "q" } as const),
);

export class Terminal {
  private hands = 0;
  private chips = 0;
  /** How many lines of the present hand have been printed. */
  private printed = 0;
  private isAsking = false;
  private readonly lines: AsyncIterator<string> | null = null;

  constructor(
    private readonly output: NodeJS.WriteStream,
    private readonly showsAll: boolean,
  ) {
    const { stdin } = process;
    if (!stdin.isTTY) {
      this.lines = createInterface({ input: stdin })[Symbol.asyncIterator]();
      return;
    }
    emitKeypressEvents(stdin.setRawMode(true));
    // In raw mode, the terminal leaves Ctrl-C to us.
    stdin.on("keypress", (_, { ctrl, name }: Key) => ctrl && name === "c" && process.emit("SIGINT"));
  }

  close(): void {
    if (this.isAsking) this.write("");
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
    process.stdin.destroy();
  }

  /** Shows a turn or the end of a hand. `names` go by slot. */
  see(scene: Scene, names: readonly string[]): void {
    const { story, seat, view } = scene;
    if (this.printed === 0) {
      if (this.hands === 0) this.write(paragraph(`You are ${names[0]}. ${describeStakes(story)}`));
      this.write(`\n${`── Hand ${this.hands + 1} `.padEnd(60, "─")}`);
    }
    const lines = linesFor(story, seat);
    this.write(...lines.slice(this.printed));
    this.printed = view ? lines.length : 0;
    if (view) return;
    if (this.showsAll) this.write("", "What the bots held", ...secretsOf(scene));
    this.chips += story.seats[seat]!.chips!;
    this.write("", `Your score: ${formatNet(this.chips)} in ${counted(++this.hands, "hand")}.`);
  }

  async choose(view: ViewData): Promise<Choice> {
    const open = choicesAt(view);
    this.write(`Your low is ${describeLow(view.low)}, and the pot is ${formatChips(view.pot)}.`);
    this.output.write(`${[...open].map((offer) => offer.join(" ")).join("   ")} >`);
    this.isAsking = true;
    const choice = await (this.lines ? readWord(this.lines) : readKey(open));
    this.isAsking = false;
    this.write(choice === "q" ? "" : ` ${(open.get(choice) ?? open.get("c")!).split(" ")[0]}`);
    return choice;
  }

  private write(...lines: string[]): void {
    for (const line of lines) this.output.write(`${widthOf(line) > 80 ? wrap(line) : line}\n`);
  }
}

/** A key that came before its question is dropped. */
async function readKey(open: ReadonlyMap<string, string>): Promise<Choice> {
  for await (const [, { name = "", ctrl, meta }] of on(process.stdin, "keypress") as AsyncIterable<[string, Key]>) {
    if (ctrl && name === "d") break;
    if (!ctrl && !meta && open.has(name)) return name as Choice;
  }
  return "q";
}

/** To pass over a wrong word would give every later one to another decision. */
async function readWord(lines: AsyncIterator<string>): Promise<Choice> {
  const { done, value } = await lines.next();
  const word = done ? "q" : String(value).trim().toLowerCase();
  if (word === "") return readWord(lines);
  if (/^[fcrq]$/.test(word) || WORDS.has(word)) return WORDS.get(word) ?? (word as Choice);
  throw new InputError(
    `${JSON.stringify(word.slice(0, 40))} is no choice. Give fold, call, raise or quit on each line`,
  );
}

/** The hand so far. Cards that are shown at its end stay face down on the streets before. */
function linesFor(story: HandStory, seat: number): string[] {
  const unshown = { ...story, seats: story.seats.map((each) => ({ ...each, low: null })) };
  const streets = 2 * (story.street - 2);
  const blocks = [
    ...handBlocks(storyAsSeenBy(unshown, seat)).slice(0, streets),
    ...handBlocks(storyAsSeenBy(story, seat)).slice(streets),
  ];
  // A street's play goes straight under its boards.
  return blocks.flatMap((block, index) => (index < streets && index % 2 === 1 ? block : ["", ...block]));
}

/** Each bot's cards, and what it printed and weighed, street by street. */
function secretsOf({ story, seat, notes }: Scene): string[] {
  const ofActions = story.actions.flatMap(({ street }, index) =>
    noteLines(notes, index).map((line) => `  ${street}${street === 3 ? "rd" : "th"}${line.slice(3)}`),
  );
  return [
    ...story.seats.flatMap(({ name, cards }, at) => (at === seat ? [] : `  ${formatHeld(cards)}  ${printable(name)}`)),
    ...noteLines(notes, "end"),
    ...noteLines(notes, "start"),
    ...ofActions,
  ];
}

/** What each choice that is open comes to. */
function choicesAt(view: ViewData): Map<Choice, string> {
  const { toCall, isBringIn, canRaise, bets } = view;
  const open = new Map<Choice, string>();
  if (toCall > 0 && !isBringIn) open.set("f", "fold");
  open.set("c", toCall === 0 ? "check" : `${isBringIn ? "bring-in" : "call"} ${formatChips(toCall)}`);
  if (canRaise) open.set("r", `${bets === 0 ? "bet" : "raise"} ${formatChips(costOfRaise(view))}`);
  return open.set("q", "quit");
}

/** Of the hands that were finished. */
export interface Score {
  readonly hands: number;
  readonly chips: number;
  /** With the luck taken out, unless the config's estimator is the raw one. */
  readonly bb100: number | null;
  readonly ci95: readonly [number, number] | null;
  readonly estimator: string | null;
  /** The bots' faults, for each of which the arena folded. */
  readonly faults: number;
  readonly seed: string;
  readonly folder: string | null;
}

export function describeScore({ hands, chips, bb100, ci95, estimator, faults, seed, folder }: Score): string {
  if (bb100 === null) return "No hand was finished.";
  const sentences = [
    `You ${chips < 0 ? "lost" : "won"} ${counted(Math.abs(chips), "chip")} in ${counted(hands, "hand")}.`,
    `${estimator === "adjusted" ? "With the luck taken out, that" : "That"} is ${formatSigned(bb100)} bb100`,
    ci95 ? `(${formatInterval(ci95)}).` : "(too few hands for an interval).",
    ...(faults > 0 ? [`The bots had ${counted(faults, "fault")}, each played as a fold.`] : []),
  ];
  return [
    paragraph(sentences.join(" ")),
    `To be dealt these cards again: --seed ${shellWord(printable(seed))}`,
    ...(folder === null ? [] : [`To see a hand: razz replay ${shellWord(printable(folder))} --hand 1`]),
  ].join("\n");
}
