// Folds, calls and raises with equal chance, whatever it holds.
import { defineBot } from "razz-arena";

const EVEN = { fold: 1, call: 1, raise: 1 };

export default defineBot(() => ({ act: () => EVEN }));
