// The engine of clients/python/razz_gym. Its first line of input, in JSON, asks for a game or for tables. A game answers
// each later line. For tables it gives the address at which a thread deals; that thread is watched as any other, so an
// opponent that hangs is named. One more line says what ended the play. It stops at "stop", or at its input's end.
import { on } from "node:events";
import { createInterface } from "node:readline";
import { InputError, isOutage } from "../../base/errors.js";
import type { Encoding } from "../../bot/encoding.js";
import type { Config } from "../../experiment/config.js";
import type { Experiment } from "../../experiment/experiment.js";
import { loadExperiment } from "../../experiment/load.js";
import { VERSION } from "../../files/paths.js";
import { hostOf } from "../../hosts/host.js";
import { note, print } from "../../output/command.js";
import { Exit, isInterruption } from "../../output/exit.js";
import { printableLines } from "../../output/text.js";
import { withWorkers } from "../../play/with-workers.js";
import { BotFaultError } from "../../pool/errors.js";
import { type Job, jobOf } from "../../pool/job.js";
import { type Game, type GameCall, openGame } from "./game.js";

/** Projects keep their own copy of razz_gym, so this only ever gains keys. */
const PROTOCOL = "razz-gym/1";
const LOST =
  "the engine's process was lost. It was killed, or an opponent crashed it, broke it between calls, or took it past " +
  "memory_limit. `razz doctor` can tell whether an opponent does that";
const MOST_LINEUPS = 100_000;
const MOST_SANDBOXES = 64;

interface Request {
  readonly protocol: typeof PROTOCOL;
  /** The class that asks, for messages to begin with. */
  readonly place: string;
  readonly config: Config;
  /** How many of a table's players the caller is. They come before the config's bots. */
  readonly learners: number;
  readonly encoding: Encoding;
  readonly game?: { readonly hasKeys: boolean };
  readonly tables: number;
  /** For each other seat, how many of the config's bots it is drawn from. */
  readonly pools: readonly number[];
  readonly functions: readonly number[];
}

export async function serveGym(signal: AbortSignal): Promise<Exit> {
  if (process.stdin.isTTY) throw new InputError("razz gym is for razz_gym to start. See docs/training.md");
  const stop = new AbortController();
  signal.addEventListener("abort", () => stop.abort());
  const input = createInterface({ input: process.stdin }).on("close", () => stop.abort());
  input.on("line", (line) => line === "stop" && stop.abort());
  try {
    let game: Game | undefined;
    for await (const [line] of on(input, "line", { signal: stop.signal }) as AsyncIterable<[string]>) {
      if (stop.signal.aborted) break;
      if (game) {
        await answer(game, JSON.parse(line) as GameCall);
        continue;
      }
      const request = readRequest(line);
      if (!request.game) return (await deal(request, stop.signal)) === "lost" ? fail("engine", LOST) : Exit.Done;
      game = openGame(experimentOf(request).terms, request.encoding, request.game.hasKeys, stop.signal);
      print("{}");
    }
    return Exit.Done;
  } catch (error) {
    if (isInterruption(error) || stop.signal.aborted) return Exit.Done;
    if (isOutage(error)) return fail("engine", error.message, Exit.BadInput);
    if (error instanceof InputError) return fail("input", error.message, Exit.BadInput);
    if (error instanceof BotFaultError) return fail("fault", error.message);
    throw error;
  } finally {
    process.stdin.destroy();
  }
}

function readRequest(line: string): Request {
  if (!line.startsWith(`{"protocol":"${PROTOCOL}",`))
    throw new InputError(`razz ${VERSION} speaks ${PROTOCOL}. Use the razz_gym that came with it`);
  const given = JSON.parse(line) as Omit<Request, "encoding" | "pools" | "functions">;
  return { encoding: 1, pools: given.config.bots.map(() => 1), functions: [], ...given };
}

/** A wrong call is refused, and the game goes on. */
async function answer(game: Game, call: GameCall): Promise<void> {
  try {
    const { line, bytes } = await game(call);
    print(JSON.stringify({ ...line, bytes: bytes.length }));
    process.stdout.write(bytes);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    print(JSON.stringify({ refusal: printableLines(error.message) }));
  }
}

function experimentOf({ place, learners, config, pools }: Request): Experiment {
  // These entries only hold the learners' places at the table.
  const held = Array.from({ length: learners }, (_, slot) => ({ name: `(learner ${slot})`, path: "builtin:call" }));
  const bots = [...held, ...config.bots];
  const seating = { format: "round-robin", seats: learners + pools.length, tables: bots.length } as const;
  return loadExperiment({ ...config, ...seating, duplicate: false, onFault: "stop", bots }, { place });
}

function deal(request: Request, signal: AbortSignal): Promise<"closed" | "lost"> {
  const { tables, learners, encoding, functions } = request;
  const onPrint = (text: string): void => void process.stderr.write(printableLines(text));
  return withWorkers({ workers: 1, signal, onPrint, onWarning: note }, async (open) => {
    const job = await jobOf(experimentOf(request));
    const dispatcher = await open({ ...job, tables: lineupsOf(request, job) });
    const onNews = (news: unknown): void => print(JSON.stringify(news));
    const input = { tables, learners, encoding, functions };
    return (await dispatcher.once({ name: "gym", input, from: 0, to: 0, onNews })).value;
  });
}

/** Every way to fill the seats from their pools, as entries. */
function lineupsOf({ place, tables, learners, pools }: Request, job: Job): number[][] {
  const refuse = (problem: string): InputError => new InputError(`${place}: ${problem}`);
  let lineups = [Array.from({ length: learners }, (_, entry) => entry)];
  let [first, sandboxes] = [learners, 0];
  for (const size of pools) {
    if (lineups.length * size > MOST_LINEUPS)
      throw refuse(`these pools fill a table in over ${MOST_LINEUPS.toLocaleString("en")} ways. Make them smaller`);
    const pool = Array.from({ length: size }, () => first++);
    lineups = lineups.flatMap((lineup) => pool.map((entry) => [...lineup, entry]));
    const hosts = pool.map((entry) => hostOf(job.entries[entry]!.bot));
    sandboxes += Math.max(...hosts.map((host) => host.processesFor(0, tables)));
  }
  if (sandboxes <= MOST_SANDBOXES) return lineups;
  throw refuse(
    `a sandboxed command needs processes of its own in each seat, so it may fill ${MOST_SANDBOXES} seats, and not ` +
      `${sandboxes.toLocaleString("en")}. Use fewer tables, or if you trust it, "sandbox": False`,
  );
}

function fail(kind: "input" | "fault" | "engine", message: string, exit: Exit = Exit.BotFault): Exit {
  print(JSON.stringify({ error: kind, message: printableLines(message) }));
  return exit;
}
