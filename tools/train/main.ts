// The flags of `npm run train`.
import { resolve } from "node:path";
import { Argument, Command, Option } from "commander";
import { Exit, exitCodeOf, stoppedExit, stopSignal } from "../../src/output/exit.ts";
import { parseCount } from "../../src/base/quantities.ts";
import { InputError } from "../../src/base/errors.ts";
import { packagePath } from "../../src/files/paths.ts";
import { formatCount } from "../../src/output/text.ts";
import { usableCores } from "../../src/pool/play-options.ts";
import { recipeNamed, RECIPES } from "./recipes.ts";
import { train, type Training } from "./train.ts";

/** Each worker has a tally of its own. */
const MOST_WORKERS = 256;

function countUpTo(most: number, flag: string): (text: string) => number {
  return (text) => {
    const count = parseCount(text, flag);
    if (count > most) throw new InputError(`${flag} may be at most ${formatCount(most)}, not ${text}`);
    return count;
  };
}

async function main(): Promise<Exit> {
  const path = (text: string): string => resolve(text);
  const names = RECIPES.map(({ name }) => name);
  const command = new Command("npm run train --")
    .description("Trains a built-in bot's strategy. With no flags, it makes the shipped one again, byte for byte.")
    .addArgument(new Argument("[strategy]", "which one").choices(names).default(names[0]))
    .option("--deals <n>", "deals to learn from (default: as shipped)", countUpTo(1e12, "--deals"))
    .option("--seed <seed>", "train on other deals (default: as shipped)")
    .option("--batch <n>", "deals between changes of strategy (default: as shipped)", countUpTo(1e12, "--batch"))
    .option(
      "--workers <n>",
      "threads to train on",
      countUpTo(MOST_WORKERS, "--workers"),
      Math.min(usableCores(), MOST_WORKERS),
    )
    .option("--out <file>", "where the strategy goes (default: over the shipped one)", path)
    .option("--checkpoint <file>", "where the run is saved (default: in results/)", path)
    .option("--resume", "go on from the checkpoint; with more --deals, also from a finished one")
    .addOption(new Option("--force", "start again over an unfinished checkpoint").conflicts("resume"))
    .exitOverride();
  try {
    const name = String(command.parse().processedArgs[0]);
    const training: Training = {
      out: packagePath(`bots/strategies/${name}.bin`),
      checkpoint: packagePath(`results/${name.replace(/-classic$/, "")}.checkpoint`),
      ...command.opts<Omit<Training, "out" | "checkpoint">>(),
    };
    return (await train(recipeNamed(name), training, stopSignal())) ? Exit.Done : stoppedExit();
  } catch (error) {
    return exitCodeOf(error);
  }
}

// npm runs scripts in the package's root, but paths are meant from where the user typed them.
process.chdir(process.env.INIT_CWD ?? ".");
process.exitCode = await main();
