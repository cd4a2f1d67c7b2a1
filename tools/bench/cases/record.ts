import { statSync } from "node:fs";
import { join } from "node:path";
import { bestOf, type Figure, play, roughly } from "../measure.ts";

const bots = ["builtin:tight", "builtin:loose"];

export default async function (figure: Figure): Promise<void> {
  const rateOf = (record: boolean) => async () => (await play({ hands: 2e6, record, bots })).rate;
  const [without, kept] = await bestOf(3, [rateOf(false), rateOf(true)]);
  figure("time with a record, against none", without / kept, {
    atMost: 1.15,
    from: `${roughly(kept)} against ${roughly(without)} hands/s`,
  });

  const recorded = (hands: number) => play({ hands, record: true, bots }, { workers: 2, watchMemory: true });
  const [short, long] = [await recorded(1e6), await recorded(1e7)];
  figure("memory with a record, 10M hands against 1M", long.megabytes / short.megabytes, {
    atMost: 1.3,
    from: `${Math.round(long.megabytes)} MB`,
  });
  figure("bytes for a hand", statSync(join(long.out, "record.bin")).size / long.summary.hands, { atMost: 16 });
}
