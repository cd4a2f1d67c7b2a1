import { command, JSON_FLAG, note, print, printJson } from "../../output/command.js";
import { Exit, isInterruption, stoppedExit, stopSignal } from "../../output/exit.js";
import { counted, formatInterval, formatSigned, paragraph, printable, shellWord } from "../../output/text.js";
import { FEWEST_TELLING_ROUNDS } from "../../stats/stopping.js";
import type { Game, GameOptions } from "./play.js";

export default command({
  usage: "play <config|bot...>",
  summary: "take a seat yourself, against one bot or up to seven",
  example: "razz play ./mine.ts builtin:tight --show",
  action: playCommand,
})
  .option("--hands <n>", "stop after this many hands (default: when you quit)")
  .option("--seed <seed>", "deal from this seed (default: a new one, never the config's)")
  .option("--bot <names...>", "which of a config's bots to seat (default: all)")
  .option("--show", "after each hand, show the bots' cards, their weights and what they printed")
  .option("--out <dir>", "keep the game as a results folder, for replay and report")
  .option(...JSON_FLAG);

type Flags = GameOptions & { readonly show?: boolean; readonly json?: boolean };

async function playCommand(targets: string[], flags: Flags): Promise<Exit> {
  const [{ playGame }, { Terminal }] = await Promise.all([import("./play.js"), import("./terminal.js")]);
  // What a bot prints or throws may tell its cards, so that waits for the end of the game.
  const warnings: string[] = [];
  const quiet = { signal: stopSignal(), onPrint() {}, onWarning: (text: string) => void warnings.push(text) };
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, flags.show ?? false);
  const game = await playGame(targets, terminal, { ...flags, ...quiet }).finally(() => terminal.close());
  for (const warning of warnings) note(warning);

  const score = scoreOf(game, flags.out);
  if (flags.json) printJson(score);
  else print(`\n${describeScore(score)}`);
  if (game.stop && !isInterruption(game.stop)) throw game.stop;
  return game.stop ? stoppedExit() : Exit.Done;
}

interface Score {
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

function scoreOf({ name, seed, summary }: Game, out: string | undefined): Score {
  const { hands = 0, chips = 0, bb100 = null, ci95 = null } = summary?.bots.find((row) => row.name === name) ?? {};
  const faults = summary?.bots.reduce((sum, row) => sum + row.faults, 0) ?? 0;
  const isSure = (summary?.rounds ?? 0) >= FEWEST_TELLING_ROUNDS;
  const estimator = summary?.estimator ?? null;
  return { hands, chips, bb100, ci95: isSure ? ci95 : null, estimator, faults, seed, folder: (summary && out) ?? null };
}

function describeScore({ hands, chips, bb100, ci95, estimator, faults, seed, folder }: Score): string {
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
