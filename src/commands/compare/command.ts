import { InputError } from "../../base/errors.js";
import { playingCommand, QUEUE_FLAG } from "../../output/command.js";
import type { compareCommand } from "./action.js";

export default playingCommand({
  usage: "compare <config...>",
  summary: "did this bot get worse? Exits 0 if not, 1 if so, and 4 if the budget ran out first",
  example: "razz compare experiment.yaml --baseline git:main --each --max-time 5m",
  action: async (...args: Parameters<typeof compareCommand>) => (await import("./action.js")).compareCommand(...args),
})
  .option("--bot <name>", "the entry to judge (default: the only one that is not built in)")
  .requiredOption(
    "--baseline <path|git:ref|ci>",
    "another bot or checkout, a commit, a range such as git:v1..HEAD, or in GitHub Actions the commit before the change",
    (text, before?: string) => {
      if (before === undefined) return text;
      throw new InputError("--baseline is given twice. Give one, or a range of commits such as git:v1..HEAD");
    },
  )
  .option("--each", "also fail if the bot is worse against any one opponent")
  .option("--max-slowdown <factor>", "also fail if the bot is surely more than so many times as slow")
  .option("--margin <bb100>", "a loss this small still passes (default: 1)")
  .option("--expect <claim>", "better: pass only a proven gain (default: not-worse)")
  .option(
    "--max-hands <n>",
    "the most hands for each version at each table (default: 10M, 100k in a trend, and at most the config's with repeatable: false)",
  )
  .option("--max-time <time>", "the most time in all, such as 90s or 5m")
  .option("--on-undecided <pass|fail>", "exit 0 or 1, in place of 4, when the budget runs out")
  .option("--junit <file>", "also write the verdict as JUnit XML")
  .option("--markdown <file>", "also write the report as Markdown")
  .option(...QUEUE_FLAG);
