import { isPromise, Mixture } from "../bot/answer.js";
import type { Answer, Player } from "../bot/contract.js";
import { isBreakdown, WordedFault } from "../bot/fault.js";
import type { LoadedBot } from "./chair.js";

/** The same loaded bot, with a stand-in for each of its players. Whatever is no player is passed on, to be refused. */
export function withStandIns(
  loadedBot: LoadedBot,
  standInFor: (player: Player, random: () => number) => Player,
): LoadedBot {
  const real = new WeakMap<Player, Player>();
  const replace = (made: unknown, random: () => number): unknown => {
    const player = made as Player | null | undefined;
    if (typeof player?.act !== "function") return made;
    const standIn = standInFor(player, random);
    real.set(standIn, player);
    return standIn;
  };
  return {
    ...loadedBot,
    makePlayer(random) {
      return andThen(loadedBot.makePlayer(random), (made) => replace(made, random));
    },
    dismiss: (player) => loadedBot.dismiss?.(real.get(player)!),
  };
}

/**
 * A loaded bot for which `substitute` answers wherever it throws or gives no answer. The substitute has a player in
 * every match, which hears each hand's result. `onFault` is called for each such fault.
 */
export function withSubstitute(own: LoadedBot, substitute: LoadedBot, onFault: () => void): LoadedBot {
  const dismissals = new WeakMap<Player, () => void>();
  const mixture = new Mixture();
  /** What a call to its own bot gives, or after a fault, `null`. */
  const orNull = (call: () => unknown): unknown => {
    const recover = (error: unknown): null => {
      if (error instanceof WordedFault && isBreakdown(error)) throw error;
      onFault();
      return null;
    };
    try {
      const result = call();
      return isPromise(result) ? result.then(undefined, recover) : result;
    } catch (error) {
      return recover(error);
    }
  };
  const checked = (answer: unknown): unknown => {
    mixture.read(answer);
    return answer;
  };
  const pair = (first: Player | null, second: Player): Player => {
    const player: Player = {
      act(view) {
        if (!first) onFault();
        const answer = first && orNull(() => andThen(first.act(view), checked));
        return andThen(answer, (given) => given ?? second.act(view)) as Answer;
      },
      onHandEnd(result) {
        const told = orNull(() => first?.onHandEnd?.(result));
        return andThen(told, () => second.onHandEnd?.(result)) as void;
      },
    };
    dismissals.set(player, () => {
      if (first) own.dismiss?.(first);
      substitute.dismiss?.(second);
    });
    return player;
  };
  return {
    ...own,
    makePlayer(random) {
      const made = orNull(() => own.makePlayer(random));
      return andThen(made, (first) =>
        andThen(substitute.makePlayer(random), (second) => pair(first as Player | null, second as Player)),
      );
    },
    dismiss: (player) => dismissals.get(player)!(),
    close() {
      own.close?.();
      substitute.close?.();
    },
  };
}

/** Uses a value at once, or when it comes if it is a promise. */
function andThen(value: unknown, use: (value: unknown) => unknown): unknown {
  return isPromise(value) ? value.then(use) : use(value);
}
