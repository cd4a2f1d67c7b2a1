import { command, JSON_FLAG, print, printJson } from "../../output/command.js";
import { Exit } from "../../output/exit.js";
import { formatCount, formatPercent, wrap } from "../../output/text.js";

export default command({
  usage: "equity <hands...>",
  summary: "each hand's share of the pot, for 2 to 8 partial hands; ? is an unknown card",
  example: "razz equity A23 45K --dead 66",
  action: equityCommand,
})
  .option("--dead <cards>", "cards that are out of play", (cards, before?: string) => `${before ?? ""} ${cards}`.trim())
  .option("--community <card>", "the community card, once it is dealt")
  .option("--samples <n>", "run-outs to draw where counting takes too long", "1M")
  .option("--seed <seed>", "draw other run-outs")
  .option(...JSON_FLAG);

interface Flags {
  readonly dead?: string;
  readonly community?: string;
  readonly samples: string;
  readonly seed?: string;
  readonly json?: boolean;
}

async function equityCommand(hands: string[], flags: Flags): Promise<Exit> {
  const { parseCount } = await import("../../base/quantities.js");
  const { RANK_LETTERS, scanCards, SUIT_LETTERS } = await import("../../game/cards.js");
  const { equity } = await import("../../game/equity/equity.js");
  const { drawText, tableOf } = await import("../../output/table.js");
  /** Cards as they were understood, in one spelling, with no suit that was not given. */
  const spell = (text: string): string =>
    scanCards(text)
      .map(({ rank, suit }) =>
        rank === null ? "?" : RANK_LETTERS[rank - 1]! + (suit === null ? "" : SUIT_LETTERS[suit]!),
      )
      .join(" ");

  const { dead = "", community, seed } = flags;
  const result = equity(hands, { dead, community, seed, samples: parseCount(flags.samples, "--samples", 2) });
  const rows = result.hands.map((hand, index) => ({ cards: spell(hands[index]!), ...hand }));
  const table = tableOf(
    [
      { title: "hand", text: true, of: ({ cards }) => cards || "?" },
      { title: "equity", of: (row) => formatPercent(row.equity, 2) },
      !result.exact && { title: "std error", of: ({ stderr }) => formatPercent(stderr, 2) },
      { title: "wins", of: ({ win }) => formatPercent(win, 2) },
      { title: "ties", of: ({ tie }) => formatPercent(tie, 2) },
    ],
    rows,
  );
  const notes = [
    spell(dead) && `Dead cards: ${spell(dead)}.`,
    result.community && "Seventh street is one community card.",
    result.exact ? "Exact: every run-out is counted." : `Sampled from ${formatCount(result.samples)} run-outs.`,
  ];
  if (flags.json) printJson({ ...result, hands: rows });
  else print(`${drawText(table)}\n\n${wrap(notes.filter(Boolean).join(" "))}`);
  return Exit.Done;
}
