// Folds, calls and raises with equal chance, whatever it holds.
import { defineBot } from "razz-arena";

// Frozen weights are checked once, and not at every decision.
const EVEN = Object.freeze({ fold: 1, call: 1, raise: 1 });

export default defineBot(() => ({ act: () => EVEN }));
