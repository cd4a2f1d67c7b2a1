import { command, JSON_FLAG, note, printResult } from "../../output/command.js";
import { Exit, isInterruption, stoppedExit, stopSignal } from "../../output/exit.js";
import type { GameOptions } from "./play.js";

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

async function playCommand(targets: string[], flags: GameOptions & { readonly json?: boolean }): Promise<Exit> {
  const [{ playGame }, { describeScore, Terminal }] = await Promise.all([import("./play.js"), import("./terminal.js")]);
  // What a bot prints or throws may tell its cards, so that waits for the end of the game.
  const warnings: string[] = [];
  const quiet = { signal: stopSignal(), onPrint() {}, onWarning: (text: string) => void warnings.push(text) };
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout, flags.show ?? false);
  const { score, stop } = await playGame(targets, terminal, { ...flags, ...quiet }).finally(() => terminal.close());
  for (const warning of warnings) note(warning);
  printResult(flags, score, () => `\n${describeScore(score)}`);
  if (stop && !isInterruption(stop)) throw stop;
  return stop ? stoppedExit() : Exit.Done;
}
