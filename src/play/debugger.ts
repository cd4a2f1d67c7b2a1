// Lets a debugger into the thread that replays a hand.
import inspector from "node:inspector";
import { InputError } from "../base/errors.js";
import type { LoadedBot } from "../match/chair.js";
import { withStandIns } from "../match/stand-in.js";

const SLOT = "__razzStopIn";

/** Listens on this machine alone, and returns once a debugger has attached. Node prints the address. */
export function awaitDebugger(port: number): void {
  inspector.open(port, "127.0.0.1");
  if (inspector.url() === undefined)
    throw new InputError(`port ${port} cannot be opened. Give another, such as ${port + 1}`);
  inspector.waitForDebugger();
}

/** Makes an attached debugger stop at the first statement of a function, the next time that it is called. */
function stopIn(target: unknown): void {
  const session = new inspector.Session();
  session.connect();
  // Once this session has gone, the pause belongs to the user's debugger, and ends if there is none.
  session.once("Debugger.paused", () => session.post("Debugger.disable"));
  session.post("Debugger.enable");
  Reflect.set(globalThis, SLOT, target);
  session.post("Runtime.evaluate", { expression: SLOT }, (_, { result }) =>
    session.post("Debugger.setBreakpointOnFunctionCall", { objectId: result.objectId }),
  );
}

/** The same loaded bot, whose players stop in `act` whenever `isDue` holds. */
export function stopping(loadedBot: LoadedBot, isDue: () => boolean): LoadedBot {
  return withStandIns(loadedBot, (player) => ({
    act(view) {
      if (isDue()) stopIn(Reflect.get(player, "act"));
      return player.act(view);
    },
    onHandEnd: (result) => player.onHandEnd?.(result),
  }));
}
