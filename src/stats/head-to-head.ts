// Who beats whom: at heads-up tables, and in a gauntlet.
import { type Estimate, holm } from "./interval.js";

/** One heads-up table: what `first` made against `second`. */
export interface Duel {
  readonly first: string;
  readonly second: string;
  /** Above 0 if `first` is ahead. */
  readonly lead: Estimate;
}

/** Who beats whom, and what a ranking by mean score hides. */
export interface HeadsUp {
  /** For each bot, those that it beats at their own table, with Holm's correction over all the tables. */
  readonly beats: readonly { readonly name: string; readonly others: readonly string[] }[];
  /** Circles of bots in which each beats the next, and the last beats the first. The ten shortest at most. */
  readonly cycles: readonly (readonly string[])[];
  /** Set if the winner leads only by what it takes from the last in the ranking: without that bot, `otherwise` would win. Only where every pair has met. */
  readonly farming: { readonly winner: string; readonly weakest: string; readonly otherwise: string } | null;
}

const MOST_CYCLES = 10;

/** `ranking` is best first if every pair has met. Otherwise nothing is made of its order. */
export function headsUpOf(ranking: readonly string[], duels: readonly Duel[], rounds: number): HeadsUp {
  const leads = duels.map(({ lead }) => lead);
  const real = holm(leads, rounds);
  const beats = new Map(ranking.map((name) => [name, [] as string[]]));
  duels.forEach(({ first, second, lead }, index) => {
    if (real[index]) beats.get(lead.mean > 0 ? first : second)!.push(lead.mean > 0 ? second : first);
  });
  return {
    beats: [...beats].map(([name, others]) => ({ name, others })),
    cycles: cyclesOf(beats),
    farming: farmingOf(ranking, duels, beats),
  };
}

/** The shortest cycle through each bot, each cycle once. */
function cyclesOf(beats: ReadonlyMap<string, readonly string[]>): string[][] {
  const cycles = new Map<string, string[]>();
  for (const start of beats.keys()) {
    const paths = new Map([[start, [start]]]);
    // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
    for (const [name, path] of paths) {
      if (beats.get(name)!.includes(start)) {
        const members = JSON.stringify(path.toSorted());
        if (!cycles.has(members)) cycles.set(members, path);
        break;
      }
      for (const other of beats.get(name)!) if (!paths.has(other)) paths.set(other, [...path, other]);
    }
  }
  return [...cycles.values()].toSorted((a, b) => a.length - b.length).slice(0, MOST_CYCLES);
}

function farmingOf(
  ranking: readonly string[],
  duels: readonly Duel[],
  beats: ReadonlyMap<string, readonly string[]>,
): HeadsUp["farming"] {
  if (ranking.length < 3 || duels.length < (ranking.length * (ranking.length - 1)) / 2) return null;
  const [winner, weakest] = [ranking[0]!, ranking.at(-1)!];
  const rest = duels.filter(({ first, second }) => first !== weakest && second !== weakest);
  const scoreOf = (name: string): number => {
    const leads = rest.flatMap(({ first, second, lead }) =>
      first === name ? lead.mean : second === name ? -lead.mean : [],
    );
    return leads.length === 0 ? -Infinity : leads.reduce((sum, lead) => sum + lead) / leads.length;
  };
  const scores = ranking.map(scoreOf);
  const otherwise = ranking[scores.indexOf(Math.max(...scores))]!;
  // Noise alone can swap two close bots, so the winner must also be shown to lose to someone.
  const isBeaten = [...beats.values()].some((others) => others.includes(winner));
  return otherwise !== winner && isBeaten ? { winner, weakest, otherwise } : null;
}

/** A gauntlet's first bot against one opponent, at the tables that they share. */
export interface Opponent {
  readonly name: string;
  /** The hands that the first bot played there, and the chips that it really won. */
  readonly hands: number;
  readonly chips: number;
  /** The first bot's, in bb100. Heads-up it is its own score; at larger tables, its score less the opponent's. */
  readonly lead: Estimate;
  /** The first bot's. It is `undecided` unless the lead is significant, with Holm's correction over the opponents. */
  readonly result: "wins" | "loses" | "undecided";
}

/** The result of a gauntlet of several tables. Its bots have no ranks, since they met different opponents. */
export interface Gauntlet {
  /** The first bot, which sits at every table. */
  readonly bot: string;
  /** In the order of the config. Those whose tables are all left out are missing. */
  readonly opponents: readonly Opponent[];
}

/** Each meeting comes with its lead as it is to be tested. */
export function gauntletOf(
  bot: string,
  meetings: readonly (Omit<Opponent, "result"> & { readonly tested: Estimate })[],
  rounds: number,
): Gauntlet {
  const leads = meetings.map(({ tested }) => tested);
  const real = holm(leads, rounds);
  const opponents = meetings.map(({ name, hands, chips, lead: { mean, stderr, ci95 } }, index): Opponent => ({
    name,
    hands,
    chips,
    lead: { mean, stderr, ci95 },
    result: !real[index] ? "undecided" : mean > 0 ? "wins" : "loses",
  }));
  return { bot, opponents };
}
