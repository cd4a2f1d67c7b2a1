import { join } from "node:path";
import { run } from "../../dist/index.js";
import { bestOf, folder, roughly } from "../measure.js";

// Many tables make for large checkpoints.
const config = {
  seed: "bench",
  format: "round-robin",
  estimator: "plain",
  hands: 30_000,
  bots: Array(50).fill("builtin:call"),
};

export default async function (figure) {
  const rateWith = (out) => async () => {
    let began;
    let rate;
    const onProgress = ({ hands }) => (rate = (1000 * hands) / (performance.now() - (began ??= performance.now())));
    await run(config, { workers: 2, out, force: true, onProgress });
    return rate;
  };
  const [without, kept] = await bestOf(3, [rateWith(false), rateWith(join(folder(), "out"))]);
  figure("time with checkpoints, against none", without / kept, {
    atMost: 1.03,
    from: `${roughly(kept)} and ${roughly(without)} hands/s`,
  });
}
