import { bestOf, folder, node, razz } from "../measure.js";

export default async function (figure) {
  const cwd = folder({ "x.yaml": { seed: 1, hands: 1000, bots: ["builtin:tight", "builtin:loose"] } });
  const runs = [() => node(["-e", "0"]), () => razz(["--help"]), () => razz(["run", "x.yaml", "--force"], { cwd })];
  const [bare, help, run] = await bestOf(
    10,
    runs.map((start) => async () => 1000 * (await start()).seconds),
    Math.min,
  );
  figure("razz --help, against node -e 0", help / bare, {
    atMost: 3,
    from: `${Math.round(help)} and ${Math.round(bare)} ms`,
  });
  figure("a run of 1,000 hands, against node -e 0", run / bare, { atMost: 15, from: `${Math.round(run)} ms` });
}
