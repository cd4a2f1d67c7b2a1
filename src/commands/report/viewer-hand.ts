// What the report hands to its script. It imports nothing, since the browser's project reads it too.

/** The street, the pot, the seat that acts or -1, what happens, and a remark on it. */
export type Step = readonly [street: number, pot: string, seat: number, words: string, remark?: string];

/** One hand, as the page's script takes it. */
export interface ViewerHand {
  /** What shows it in a terminal, or "". */
  readonly command: string;
  readonly community: string | null;
  /** `??` is a card that was not seen. */
  readonly seats: readonly { name: string; isHero: boolean; isWinner: boolean; cards: string; result: string }[];
  readonly steps: readonly Step[];
  /** The step that it opens at. */
  readonly opensAt: number;
  /** Whether it is as the marked seat saw it, so that the others' down cards wait for the showdown. */
  readonly isAsSeen: boolean;
}
