import { type Figure, play, roughly, ruleBots, sized } from "../measure.ts";

const bots = ruleBots(50);

const HANDS = 24_500_000;

export default async function (figure: Figure): Promise<void> {
  const options = { workers: 2, watchMemory: true };
  const roundRobin = (entries: number) =>
    play({ format: "round-robin", hands: sized(HANDS / 1225, 2), bots: bots.slice(0, entries) }, options);
  const single = await play({ hands: HANDS, bots: bots.slice(24, 26) }, options);
  const [few, many] = [await roundRobin(5), await roundRobin(50)];
  figure("1,225 tables, against one", many.rate / single.rate, {
    atLeast: 0.7,
    from: `${roughly(many.rate)} and ${roughly(single.rate)} hands/s`,
  });
  figure("megabytes in all, with two workers", many.megabytes, { atMost: 500 });
  figure("time for a table with 50 entries, against 5", many.seconds / 1225 / (few.seconds / 10), { atMost: 11 });

  // The largest field there can be, with just enough rounds for a full timeline to resample.
  const field = { format: "round-robin", hands: 128, dealsPerMatch: 1, bots: ruleBots(sized(141, 5)) } as const;
  const [byMean, byRunoff] = [await play(field), await play({ ...field, rankBy: "runoff" })];
  figure("a short run of 141 entries by runoff, against by mean", byRunoff.seconds / byMean.seconds, {
    atMost: 1.2,
    from: `${byRunoff.seconds.toFixed(1)} s and ${byMean.seconds.toFixed(1)} s`,
  });
}
