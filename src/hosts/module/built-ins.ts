// The language's own objects, such as `Array.prototype`, are the same for all the bots on a thread. A bot may change
// them, so long as no other entry could meet the change.
import { isMainThread } from "node:worker_threads";
import type { HostedEntry } from "../hosted.js";
import { ownSources } from "../locate.js";
import { COMMON_GLOBALS } from "./compile.js";

/** An entry, with the text of what it has loaded beside its bundle so far. */
interface User extends Pick<HostedEntry, "name" | "bot"> {
  readonly packages: readonly string[];
  /** How much there was to check when it was last found to be clear. */
  checked?: string;
}

const CLASSES = COMMON_GLOBALS.map((name) => Reflect.get(globalThis, name) as Function | undefined);
const WATCHED = [
  ...Object.entries({ globalThis, Math, JSON, Reflect, Object, Array, String, Number, Promise, Date }),
  ...[...CLASSES, Object.getPrototypeOf(Uint8Array) as Function].flatMap((each) =>
    each?.prototype ? [[`${each.name}.prototype`, each.prototype as object] as const] : [],
  ),
].map(([label, object]) => ({ label, object, known: new Map<string, unknown>() }));

/** By what makes an entry play as it does: instances that have that in common make the same changes. */
const users = new Map<string, User>();
/** The labels of all that bots have changed. */
const changed = new Set<string>();

/** Call before a bot loads. It gives a check, which names what a bot has changed that this entry and another use. */
export function watchBuiltIns({ name, bot, params }: HostedEntry, packages: readonly string[]): () => string | null {
  const key = JSON.stringify([bot.root, bot.sources, Object.keys(bot.files), params]);
  // On a main thread, what has changed since the last check is the doing of the program that loads the bot.
  if (isMainThread || users.size === 0) takeChanges();
  if (!users.has(key)) users.set(key, { name, bot, packages });
  return () => conflictOf(users.get(key)!);
}

function conflictOf(user: User): string | null {
  for (const label of takeChanges()) changed.add(label);
  const state = [changed.size, ...[...users.values()].map(({ packages }) => packages.length)].join();
  if (state === user.checked) return null;

  for (const label of changed) {
    const key = label.split(".").at(-1)!.replace(/\W/g, "\\$&");
    const use = new RegExp(label.startsWith("globalThis.") ? `(?<![\\w$])${key}(?![\\w$])` : `[."'\`]${key}(?![\\w$])`);
    const all = [...users.values()].filter(({ bot, packages }) =>
      [bot.code, ...packages].some((text) => use.test(text)),
    );
    // What only packages speak of is a polyfill, which is the same for everyone.
    if (all.length < 2 || !all.includes(user) || !all.some(({ bot }) => ownSources(bot).some((text) => use.test(text))))
      continue;
    const [first, second] = all.map(({ name }) => name);
    const who = first === second ? `two versions of ${first}` : `${first} and ${second}`;
    return `${label} is changed by a bot, and ${who} both use it, so neither would play as it does alone. Keep it in a function or a variable of the bot's own`;
  }
  user.checked = state;
  return null;
}

/** Brings `known` up to date. It gives the labels of what has changed, such as `Array.prototype.sum`. */
function takeChanges(): string[] {
  const labels: string[] = [];
  for (const { label, object, known } of WATCHED) {
    // Sloppy code can still reach the real global object. Only its names are taken: to read some values loads a module.
    const isGlobal = object === globalThis;
    for (const key of isGlobal ? Object.keys(object) : Object.getOwnPropertyNames(object)) {
      const property: { value?: unknown; get?: unknown } = isGlobal
        ? {}
        : Object.getOwnPropertyDescriptor(object, key)!;
      const value = property.get ?? property.value ?? null;
      if (Object.is(known.get(key), value)) continue;
      known.set(key, value);
      if (users.size > 0) labels.push(`${label}.${key}`);
    }
  }
  return labels;
}
