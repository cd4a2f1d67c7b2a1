import { expect, test } from "vitest";
import { formatVerdict } from "../../src/output/leaderboard.js";
import type { Summary } from "../../src/runner/summary.js";

/** Four bots, best first, at these tables. `a` beats `b`, and `b` beats `d`. */
function summaryOf(...tables: string[]): Summary {
  const row = (name: string, rank = 0) => ({ name, status: "ok", hands: 1, bb100: -rank, tiedWith: [] });
  const names = ["a", "b", "c", "d"];
  return {
    rounds: 100,
    bots: names.map(row),
    tables: tables.map((pair) => ({ bots: pair.split("").map(row) })),
    headsUp: { beats: names.map((name) => ({ name, others: { a: ["b"], b: ["d"] }[name] ?? [] })) },
  } as unknown as Summary;
}

test("a gauntlet's verdict says whom its first bot beats", () => {
  expect(formatVerdict(summaryOf("ba", "bc", "bd"))).toContain(
    "\nHead to head, b beats d; it loses to a; it cannot yet be told from c.",
  );
  expect(formatVerdict(summaryOf("ab", "ac", "ad", "bc", "bd", "cd"))).not.toContain("Head to head");
});
