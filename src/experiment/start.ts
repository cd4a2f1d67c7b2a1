import { assignSuits, scanCards } from "../game/cards.js";
import type { Terms } from "../match/terms.js";
import type { Problems } from "./problems.js";
import type { Settings } from "./settings.js";

/** The cards that every deal starts from, by seat. */
export function startOf(texts: Settings["start"] = [], seats: number, problems: Problems): Terms["start"] {
  if (texts.length > seats) {
    problems.add(["start"], `start lists ${texts.length} seats, and a table has ${seats}. Give one text for each seat`);
  }
  const written = texts.map((text = "", seat) => {
    const cards = problems.attempt(["start", seat], () => scanCards(text)) ?? [];
    if (cards.length > (seats === 8 ? 6 : 7)) {
      const limit = seats === 8 ? "with eight seats, only the first 6 can be fixed" : "a seat gets only 7";
      problems.add(["start", seat], `"${text}" is ${cards.length} cards, and ${limit}`);
    }
    if (cards.some(({ rank, suit }) => rank === null && suit !== null)) {
      problems.add(["start", seat], `"${text}" gives a suit without a rank. Write "?" alone for any card`);
    }
    return cards;
  });
  const cards = problems.attempt(["start"], () => assignSuits(written)) ?? [];
  return cards.map((seat) => seat.map((card) => (card === null ? null : +card)));
}
