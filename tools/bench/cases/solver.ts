import { bestOf, type Figure, play, roughly, sized } from "../measure.ts";

export default async function (figure: Figure): Promise<void> {
  const rateOf = (bot: string, hands: number) => async () =>
    (await play({ hands, bots: [`builtin:${bot}`, "builtin:tight"] })).rate;
  const [solver, cfr] = await bestOf(2, [rateOf("solver", sized(6000, 200)), rateOf("cfr", 6e5)]);
  figure("solver's hands a second against tight, in thousandths of cfr's", (1000 * solver) / cfr, {
    atLeast: 1,
    from: `${roughly(solver)} and ${roughly(cfr)} hands/s`,
  });
}
