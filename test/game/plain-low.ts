// An evaluator written straight from the rules, with no masks or tables, for the quick one to be held against.

const SHAPES = ["1", "2", "22", "3", "32", "4"];

/** The ranks (1 to 13) of up to five cards, larger groups first and higher ranks first among groups of one size. */
export function inOrder(ranks: readonly number[]): number[] {
  const times = (rank: number) => ranks.filter((each) => each === rank).length;
  return ranks.toSorted((a, b) => times(b) - times(a) || b - a);
}

const known = new Map<number, number>();

function scoreOfFive(ranks: readonly number[]): number {
  const key = ranks.reduce((sum, rank) => sum * 14 + rank, 0);
  let score = known.get(key);
  if (score === undefined) {
    const ordered = inOrder(ranks);
    const groups = [...new Set(ordered)].map((rank) => ranks.filter((each) => each === rank).length);
    const shape = SHAPES.indexOf(groups.filter((size) => size > 1).join("") || "1");
    known.set(key, (score = ordered.reduce((sum, rank) => sum * 14 + rank, shape)));
  }
  return score;
}

/** The shape and then the ranks in order, as digits in base 14. Of more than five cards, it tries every five. */
export function plainScore(ranks: readonly number[]): number {
  if (ranks.length <= 5) return scoreOfFive(ranks);
  let best = Infinity;
  const pick = (chosen: number[], from: number): void => {
    if (chosen.length === 5) best = Math.min(best, scoreOfFive(chosen));
    else for (let at = from; at <= ranks.length - 5 + chosen.length; at++) pick([...chosen, ranks[at]!], at + 1);
  };
  pick([], 0);
  return best;
}

/** Every multiset of `size` ranks that one deck can give, each in rising order. */
export function rankSets(size: number, from = 1): number[][] {
  if (size === 0) return [[]];
  if (from > 13) return [];
  return [0, 1, 2, 3, 4]
    .filter((times) => times <= size)
    .flatMap((times) => rankSets(size - times, from + 1).map((rest) => [...Array<number>(times).fill(from), ...rest]));
}
