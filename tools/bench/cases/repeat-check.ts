// A user's bot is checked for repeating itself, and a built-in one is not. Here both are the same source.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bestOf, type Figure, play, ROOT, roughly } from "../measure.ts";

const files = {
  "mine.ts": readFileSync(join(ROOT, "bots/tight.ts"), "utf8"),
  "caller.ts": 'export default () => ({ act: () => "call" });',
};

export default async function (figure: Figure): Promise<void> {
  const callsOf = async (path: string): Promise<number> => {
    const { manifest } = await play(
      { hands: 2e7, bots: [{ name: "mine", path }, "builtin:loose"] },
      { files, workers: 2 },
    );
    return manifest.decisions!.mine!.calls;
  };
  const [builtIn, own] = [await callsOf("builtin:tight"), await callsOf("./mine.ts")];
  figure("the repeat check's share of a long run's decisions", 1 - builtIn / own, {
    atMost: 0.03,
    from: `${roughly(own - builtIn)} of ${roughly(own)}`,
  });

  // The quickest bots in a run of a second are the worst case: the check's first, thorough part weighs the most there.
  const secondsOf = (path: string) => async (): Promise<number> => {
    const bots = ["one", "two"].map((name) => ({ name, path }));
    return (await play({ hands: 5e6, estimator: "plain", bots }, { files })).seconds;
  };
  const [checked, unchecked] = await bestOf(3, [secondsOf("./caller.ts"), secondsOf("builtin:call")], Math.min);
  figure("five million hands of always-call modules, over the same with no check", checked / unchecked, {
    atMost: 1.15,
    from: `${checked.toFixed(2)} s and ${unchecked.toFixed(2)} s`,
  });
}
