// One simple bot, through each of the ways in which a module can answer.
import { bestOf, type Figure, play, roughly } from "../measure.ts";

const ACT = 'act: KEYWORD (view) => (view.street > 4 && view.pot < 8 * view.toCall ? "fold" : "call")';
const sourceWith = (keyword: string): string => `export default () => ({ ${ACT.replace("KEYWORD", keyword)} });`;
const files = { "plain.js": sourceWith(""), "async.js": sourceWith("async") };

const LIMITED = { path: "./async.js", concurrency: 8 };

export default async function (figure: Figure): Promise<void> {
  const playWith = (bot: { path: string }, hands: number, watchMemory = false) =>
    play({ hands, bots: [bot, "builtin:loose"] }, { files, watchMemory });
  const rateOf = (bot: { path: string }) => async () => (await playWith(bot, 5e6)).rate;
  const [plain, promised, limited] = await bestOf(2, [
    rateOf({ path: "./plain.js" }),
    rateOf({ path: "./async.js" }),
    rateOf(LIMITED),
  ]);
  figure("an async module, against the same without", promised / plain, {
    atLeast: 0.4,
    from: `${roughly(promised)} and ${roughly(plain)} hands/s`,
  });
  figure("with concurrency: 8, against async alone", limited / promised, {
    atLeast: 0.5,
    from: `${roughly(limited)} hands/s`,
  });
  const [short, long] = [await playWith(LIMITED, 5e6, true), await playWith(LIMITED, 15e6, true)];
  figure("its memory, 15M hands against 5M", long.megabytes / short.megabytes, {
    atMost: 1.2,
    from: `${Math.round(long.megabytes)} MB`,
  });
}
