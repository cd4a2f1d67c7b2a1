// Checks and calls to the end, whatever it holds.
import { defineBot } from "razz-arena";

export default defineBot(() => ({ act: () => "call" }));
