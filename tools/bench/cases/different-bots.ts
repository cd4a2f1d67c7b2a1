import { bestOf, type Figure, play, roughly } from "../measure.ts";

// Six bots that all call, so that they make the same decisions and cost nothing themselves, but share no code or shape.
const files = Object.fromEntries(
  [0, 1, 2, 3, 4, 5].map((index) => [
    `bot${index}.js`,
    `export default () => ({ ${"x".repeat(index + 1)}: ${index}, act() { return "call"; } });`,
  ]),
);

export default async function (figure: Figure): Promise<void> {
  const rateOf = (bots: string[]) => async () =>
    (await play({ hands: 9e6, estimator: "plain", duplicate: false, bots }, { files })).rate;
  const [copies, different] = await bestOf(3, [rateOf(Array(6).fill("bot0.js")), rateOf(Object.keys(files))]);
  figure("a decision of six different bots, against six copies of one", copies / different, {
    atMost: 1.65,
    from: `${roughly(different)} and ${roughly(copies)} hands/s`,
  });
}
