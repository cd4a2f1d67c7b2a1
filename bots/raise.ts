// Bets and raises whenever it may, whatever it holds.
import { defineBot } from "razz-arena";

export default defineBot(() => ({ act: () => "raise" }));
