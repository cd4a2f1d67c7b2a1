// The tables that are measured against the native yardsticks, and the digest that each must give.
// A test holds the product to these digests, so that a speed-up cannot change play unnoticed.

import type { Config } from "razz-arena";

export interface Table {
  name: string;
  config: Config;
  /** The C program in yardsticks/, and its arguments before the number of hands. */
  yardstick: readonly [program: string, ...args: string[]];
  /** Its share of the yardstick's speed. */
  atLeast: number;
  /** That share, times the hands that duplicate dealing and the luck term save. */
  answerAtLeast?: number;
  /** The hands that each side is timed on. Both then run for a few seconds, and meet the same noise. */
  hands: number;
  nativeHands: number;
  /** A thread pins its match at the first task after 100,000 hands. These leave many hands for the pinned loop. */
  goldenHands: number;
  digest: string;
}

function blindTable(seats: number, bot: string, atLeast: number, digest: string): Table {
  return {
    name: `${seats} seats of ${bot}`,
    config: { seed: "bench", estimator: "plain", duplicate: false, bots: Array(seats).fill(`builtin:${bot}`) },
    yardstick: ["table", String(seats), bot],
    atLeast,
    hands: 42e6 / seats,
    nativeHands: 84e6 / seats,
    goldenHands: 1_200_000,
    digest,
  };
}

/** With the default settings, and with `estimator: plain`. The estimator has no say in play, so they share a digest. */
function ruleTables(seats: number, nativeHands: number, answerAtLeast: number, digest: string): Table[] {
  const bots = Array.from({ length: seats }, (_, seat) => (seat % 2 === 0 ? "builtin:tight" : "builtin:loose"));
  const table = (settings: string, config: Partial<Config>, atLeast: number, share: number): Table => ({
    name: `${seats} seats of tight and loose, ${settings}`,
    config: { seed: "bench", bots, ...config },
    yardstick: ["rule-bots", String(seats)],
    atLeast,
    hands: nativeHands * share,
    nativeHands,
    goldenHands: 900_000 / seats + 150_000,
    digest,
  });
  return [
    { ...table("default settings", {}, 0.2, 0.25), answerAtLeast },
    table("plain", { estimator: "plain" }, 0.35, 0.5),
  ];
}

/** Bots that never look at their cards, with duplicate dealing and the luck term off: the engine alone. */
export const BLIND_TABLES: readonly Table[] = [
  blindTable(2, "call", 0.5, "58718b3168f913e6"),
  blindTable(2, "random", 0.5, "b12f7407901441f7"),
  blindTable(6, "call", 0.4, "62ae0e4d62a0c107"),
  blindTable(6, "random", 0.4, "959d9032df76a030"),
];

export const RULE_TABLES: readonly Table[] = [
  ...ruleTables(2, 24e6, 2.8, "d8a75d2ac8756462"),
  ...ruleTables(6, 6e6, 5, "e73f9919b8ca7925"),
];
