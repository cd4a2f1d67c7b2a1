// The engine of clients/python/razz_gym.py. It reads one line of JSON, and answers with the address at which a thread
// deals the hands. That thread is watched as any other, so an opponent that hangs is named. Whatever ends the play is
// told in one more line. It stops at a second line of input, or at the input's end.
import { once } from "node:events";
import { createInterface } from "node:readline";
import { InputError } from "../../base/errors.js";
import type { Config } from "../../experiment/config.js";
import { loadExperiment } from "../../experiment/load.js";
import { VERSION } from "../../files/package.js";
import { BotFaultError } from "../../pool/errors.js";
import { jobOf } from "../../pool/job.js";
import { withWorkers } from "../../play/with-workers.js";
import { note, print } from "../../output/command.js";
import { Exit, isInterruption } from "../../output/exit.js";
import { printableLines } from "../../output/text.js";
import type { TaskName } from "../../pool/task.js";
import type gymTask from "./task.js";

const GYM: TaskName<typeof gymTask> = "gym";

const PROTOCOL = "razz-gym/1";
const LOST =
  "the engine's process was lost. It was killed, or an opponent crashed it, broke it between calls, or took it past " +
  "memory_limit. `razz doctor` can tell whether an opponent does that";

interface Request {
  readonly protocol: typeof PROTOCOL;
  /** The class that asks, for messages to begin with. */
  readonly place: string;
  readonly tables: number;
  /** How many of a table's players the caller is. They come before the config's bots. */
  readonly learners: number;
  readonly config: Config;
}

export async function serveGym(signal: AbortSignal): Promise<Exit> {
  if (process.stdin.isTTY) throw new InputError("razz gym is for razz_gym.py to start. See docs/training.md");
  const stop = new AbortController();
  signal.addEventListener("abort", () => stop.abort());
  const input = createInterface({ input: process.stdin }).on("close", () => stop.abort());
  try {
    const [line] = (await once(input, "line", { signal: stop.signal })) as [string];
    input.on("line", () => stop.abort());
    const ending = await deal(readRequest(line), stop.signal);
    return ending === "lost" ? fail("engine", LOST, Exit.BotFault) : Exit.Done;
  } catch (error) {
    if (isInterruption(error)) return Exit.Done;
    if (error instanceof InputError) return fail("input", error.message, Exit.BadInput);
    if (error instanceof BotFaultError) return fail("fault", error.message, Exit.BotFault);
    throw error;
  } finally {
    process.stdin.destroy();
  }
}

function readRequest(line: string): Request {
  if (line.startsWith(`{"protocol":"${PROTOCOL}",`)) return JSON.parse(line) as Request;
  throw new InputError(`razz ${VERSION} speaks ${PROTOCOL}. Use the razz_gym.py that came with it`);
}

function deal({ place, tables, learners, config }: Request, signal: AbortSignal): Promise<"closed" | "lost"> {
  const onPrint = (text: string): void => void process.stderr.write(printableLines(text));
  return withWorkers({ workers: 1, signal, onPrint, onWarning: note }, async (open) => {
    // These entries only hold the learners' places at the table.
    const held = Array.from({ length: learners }, (_, slot) => ({ name: `(learner ${slot})`, path: "builtin:call" }));
    const experiment = loadExperiment({ ...config, duplicate: false, bots: [...held, ...config.bots] }, { place });
    const dispatcher = await open(await jobOf(experiment));
    const onNews = (news: unknown): void => print(JSON.stringify(news));
    return (await dispatcher.once({ name: GYM, input: { tables, learners }, from: 0, to: 0, onNews })).value;
  });
}

function fail(kind: "input" | "fault" | "engine", message: string, exit: Exit): Exit {
  print(JSON.stringify({ error: kind, message: printableLines(message) }));
  return exit;
}
