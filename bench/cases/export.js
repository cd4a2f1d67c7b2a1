import { devNull } from "node:os";
import { folder, razz } from "../measure.js";

const config = { seed: "bench", bots: ["builtin:tight", "builtin:loose"] };

export default async function (figure) {
  const cwd = folder({ "bench.yaml": config });
  const compare = async (what, argsFor) => {
    const small = await razz(argsFor("100k"), { cwd, watchMemory: true });
    const large = await razz(argsFor("1M"), { cwd, watchMemory: true });
    figure(`memory to ${what}, 1M hands against 100k`, large.megabytes / small.megabytes, {
      atMost: 1.5,
      from: `${Math.round(large.megabytes)} and ${Math.round(small.megabytes)} MB; 1M in ${large.seconds.toFixed(1)}s`,
    });
  };
  for (const format of ["phh", "jsonl", "csv", "parquet"]) {
    const outFor = (hands) => (format === "phh" ? `${hands}.phhs` : devNull);
    await compare(`export ${format}`, (hands) => [
      "export",
      "bench.yaml",
      "--format",
      format,
      "--hands",
      hands,
      "--workers",
      "2",
      "--out",
      outFor(hands),
    ]);
  }
  await compare("verify", (hands) => ["verify", `${hands}.phhs`]);
}
