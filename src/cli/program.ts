import { Command } from "commander";
import compare from "../commands/compare/command.js";
import doctor from "../commands/doctor/command.js";
import equity from "../commands/equity/command.js";
import exploit from "../commands/exploit/command.js";
import exportHands from "../commands/export/command.js";
import grade from "../commands/grade/command.js";
import gym from "../commands/gym/command.js";
import init from "../commands/init/command.js";
import merge from "../commands/merge/command.js";
import play from "../commands/play/command.js";
import replay from "../commands/replay/command.js";
import report from "../commands/report/command.js";
import reproduce from "../commands/reproduce/command.js";
import run from "../commands/run/command.js";
import sweep from "../commands/sweep/command.js";
import verify from "../commands/verify/command.js";
import worker from "../commands/worker/command.js";
import { VERSION } from "../files/paths.js";

/** In the order of --help. */
const COMMANDS = [
  run,
  worker,
  reproduce,
  merge,
  compare,
  sweep,
  exploit,
  grade,
  play,
  replay,
  exportHands,
  init,
  doctor,
  report,
  verify,
  equity,
];

export function makeProgram(): Command {
  const program = new Command("razz")
    .description("Deals seeded hands of Razz between bots, and says who wins, by how much, and how surely.")
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError("Add --help for the flags and an example.")
    // A mistyped flag is quoted back, and may hold a queue's password.
    .configureOutput({ outputError: (text, write) => write(text.replace(/:\/\/.*@/g, "://***@")) })
    .addHelpText("after", "\nExample:\n  razz run experiment.yaml --hands 1M");
  for (const command of COMMANDS) program.addCommand(command.copyInheritedSettings(program));
  program.addCommand(gym.copyInheritedSettings(program), { hidden: true });
  return program;
}
