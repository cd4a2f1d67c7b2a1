// Part of the bot API, so it uses nothing of Node's: it runs in the sandbox too.
import { isOutage } from "../base/errors.js";

interface Waiting<Input, Output> {
  readonly input: Input;
  readonly resolve: (output: Output) => void;
  readonly reject: (error: unknown) => void;
}

/** Runs once every match has gone as far as it can. A sandbox has no timers, and only one player. */
function whenAllWait(run: () => void): void {
  if (typeof setImmediate === "function") setImmediate(run);
  else void Promise.resolve().then(run);
}

/**
 * Turns a function of many inputs into a function of one. The calls that players make while their matches wait are
 * answered together, so make it once, at the top of the module. An output must depend on its own input alone.
 * If `answerAll` throws, or gives the wrong number of outputs, each input is asked again alone, to find the one at fault.
 *
 * @example
 * const decide = batched((views: View[]) => network.run(views.map((view) => encodeView(view))));
 * export default defineBot(() => ({ act: decide }));
 */
export function batched<Input, const Output>(
  answerAll: (inputs: Input[]) => ArrayLike<Output> | PromiseLike<ArrayLike<Output>>,
): (input: Input) => Promise<Output> {
  let queue: Waiting<Input, Output>[] = [];
  let busy = false;
  let warned = false;

  /** It resolves to whether any input was at fault. */
  const answer = async (batch: Waiting<Input, Output>[]): Promise<boolean> => {
    try {
      const outputs = await answerAll(batch.map(({ input }) => input));
      if (typeof outputs !== "object" || outputs?.length !== batch.length) {
        const given = typeof outputs === "object" && outputs?.length !== undefined ? outputs.length : "no list of";
        throw new RangeError(`a batched function gave ${given} outputs for a batch of ${batch.length}`);
      }
      batch.forEach(({ resolve }, index) => resolve(outputs[index]!));
      return false;
    } catch (error) {
      if (batch.length === 1 || isOutage(error)) {
        for (const { reject } of batch) reject(error);
        return true;
      }
      let faulted = false;
      for (const each of batch) faulted = (await answer([each])) || faulted;
      if (!faulted && !warned) {
        warned = true;
        // oxlint-disable-next-line no-restricted-globals -- this runs as the bot's own code, which may print
        console.warn(`A batch failed, though each of its inputs works alone, which is slow: ${String(error)}`);
      }
      return faulted;
    }
  };

  const answerSoon = (): void => {
    if (busy || queue.length === 0) return;
    busy = true;
    whenAllWait(() => {
      const batch = queue;
      queue = [];
      void answer(batch).finally(() => {
        busy = false;
        answerSoon();
      });
    });
  };

  return (input) =>
    new Promise((resolve, reject) => {
      queue.push({ input, resolve, reject });
      answerSoon();
    });
}
