// What a thread that plays does with its messages.
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { setImmediate } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { describeThrown, InputError, isOutage, type Outage } from "../../base/errors.js";
import { CallCell, IDLE, OutageInCall } from "../../bot/fault.js";
import { takeOverMathRandom, takeOverPrinting } from "../../hosts/globals.js";
import { stackOf } from "../../hosts/locate.js";
import { entryInStack, LoadedBots, outageOf } from "../../pool/loaded-bots.js";
import { Cut, type Outcome, type Task } from "../../pool/task.js";
import { entryOf, NOBODY, onInterrupt, openTrace, outage } from "../../pool/threads/blame.js";
import type { Brief, FromThread, Shared, Sighting, ToThread } from "../../pool/threads/messages.js";
import { TaskContext, type Work } from "./context.js";

const port = parentPort!;
const { currentCall, owner } = workerData as Shared;
const OUR_CODE = new URL("./", import.meta.url).href;
/** Frames that do not say who made a call: Node's own, an interrupt's, the hook that follows owners, and those that only await its result. */
const NO_CALLER = /[( ]node:|<anonymous>:|\bnoteOwner\b|^\s*at async /;
/**
 * The entry that set the running code going. A stack need not name one: a failed `fs.promises.writeFile` has none in it,
 * nor has a package's timer, and two entries may share a script. Following it slows play, so it is done only after such a case.
 */
const owning = new AsyncLocalStorage<number>();
let context: TaskContext;

function post(message: FromThread): void {
  port.postMessage(message);
}

type TaskList = Readonly<Record<string, () => Promise<{ default: Work<never> }>>>;

async function perform(tasks: TaskList, task: Task): Promise<Outcome> {
  try {
    if (!Object.hasOwn(tasks, task.name))
      throw new InputError(`a worker does only Razz Arena's own tasks, and not ${task.name}`);
    const done = await context.perform(task, (await tasks[task.name]!()).default as Work<unknown>);
    // Gives a promise that a bot rejected, and nobody awaited, the chance to be blamed on this task.
    await setImmediate();
    return done;
  } catch (error) {
    if (error instanceof Cut) return error.outcome;
    if (isOutage(error)) return stoppedBy(error);
    if (error instanceof InputError) return { kind: "refused", problems: error.problems };
    return { kind: "bug", stack: stackOf(error) };
  } finally {
    currentCall[CallCell.Step] = IDLE;
  }
}

function stoppedBy(error: Outage): Outcome {
  const { job } = context;
  const { message } =
    error instanceof OutageInCall ? outageOf(job, job.tables[error.call.table]![error.call.slot]!, error) : error;
  return outage(message);
}

function sight(error: unknown, isCalled: boolean): Sighting {
  const entry = entryInStack(context.job, stackOf(error)) ?? (isCalled ? null : (owning.getStore() ?? null));
  const suspect = entry ?? entryOf(context.job, currentCall);
  return { entry, isCalled, where: suspect === null ? null : context.bots.where(suspect, error) };
}

/** Whose code is on the stack below a call to `top`. */
function sightBelow(top: (...args: never[]) => void): Sighting {
  const { stackTraceLimit } = Error;
  const here = { stack: "" };
  Error.stackTraceLimit = Infinity;
  Error.captureStackTrace(here, top);
  Error.stackTraceLimit = stackTraceLimit;
  const frames = here.stack.split("\n").filter((frame) => /:\d+\)?$/.test(frame) && !NO_CALLER.test(frame));
  return sight({ stack: frames.join("\n") }, frames.at(-1)?.includes(OUR_CODE) ?? false);
}

function meetExit(code: number): void {
  post({ kind: "dying", message: `called process.exit(${code})`, ...sightBelow(meetExit) });
}

function meetStray(error: unknown): void {
  if (isOutage(error)) return post({ kind: "outcome", outcome: stoppedBy(error) });
  const message = `threw ${describeThrown(error)}, in code that nothing was waiting for`;
  const sighting = sight(error, false);
  if (sighting.entry === null && !owner)
    console.error(`One of the bots ${message}. It will be named if it does so again.`);
  post({ kind: "dying", message, ...sighting });
}

function begin({ job, tracePath }: Brief): void {
  const trace = tracePath === null ? null : openTrace(tracePath, currentCall);
  // The supervisor can read the cell even if this thread is stuck.
  const noteOwner = (): void => void (owner![0] = owning.getStore() ?? NOBODY);
  const follow = (): void => {
    const entry = entryOf(job, currentCall);
    if (entry !== null) owning.enterWith(entry);
    noteOwner();
    trace?.();
  };
  if (owner) createHook({ before: noteOwner }).enable();
  const bots = new LoadedBots(job, currentCall, (entry, news) => post({ ...news, entry }), owner ? follow : trace);
  context = new TaskContext(bots, (news) => post({ kind: "news", news }));
  process.on("exit", meetExit).on("uncaughtException", meetStray).on("unhandledRejection", meetStray);
  onInterrupt((top) => post({ kind: "running", ...sightBelow(top) }));
}

export function serveTasks(tasks: TaskList): void {
  takeOverPrinting();
  takeOverMathRandom();
  port.on("message", (message: ToThread) => {
    if (message.kind === "ping") post({ kind: "pong" });
    else if (message.kind === "job") begin(message);
    else void perform(tasks, message.task).then((outcome) => post({ kind: "outcome", outcome }));
  });
  post({ kind: "pong" });
}
