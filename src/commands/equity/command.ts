import { command, JSON_FLAG, print, printJson } from "../../output/command.js";
import { Exit } from "../../output/exit.js";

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
  const { equity } = await import("../../game/equity/equity.js");
  const { formatEquity, spellCards } = await import("./output.js");
  const { dead = "", community, seed } = flags;
  const result = equity(hands, { dead, community, seed, samples: parseCount(flags.samples, "--samples", 2) });
  if (!flags.json) print(formatEquity(result, hands, dead));
  else
    printJson({ ...result, hands: result.hands.map((hand, index) => ({ cards: spellCards(hands[index]!), ...hand })) });
  return Exit.Done;
}
