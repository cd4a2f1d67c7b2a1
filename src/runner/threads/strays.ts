// An error that nothing waits for need not have a bot in its stack: a failed `fs.promises.writeFile` has none, and a
// rejected string has no stack. Following all that a bot sets going slows play, so it begins only after such an error.
import { AsyncLocalStorage } from "node:async_hooks";
import type { Contestant } from "../../match/chair.js";
import { withStandIns } from "../../match/stand-in.js";

const owner = new AsyncLocalStorage<number>();
const following = new WeakSet<Contestant>();

/** The entry that set the running code going, if it is being followed. */
export function owningEntry(): number | null {
  return owner.getStore() ?? null;
}

/** The same contestant, with its timers and promises known to be this entry's. */
export function followed(contestant: Contestant, entry: number): Contestant {
  if (following.has(contestant)) return contestant;
  const inner = withStandIns(contestant, (player) => ({
    act: (view) => owner.run(entry, () => player.act(view)),
    onHandEnd: (result) => owner.run(entry, () => player.onHandEnd?.(result)),
  }));
  const outer: Contestant = { ...inner, makePlayer: (random) => owner.run(entry, () => inner.makePlayer(random)) };
  following.add(outer);
  return outer;
}
