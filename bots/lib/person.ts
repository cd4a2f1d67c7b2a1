// Holds a person's seat in the results of `razz play`. Their decisions are in the record, and nowhere else.
import { defineBot } from "razz-arena";

export default defineBot(() => ({
  act() {
    throw new Error("a person sat here, and the record does not have this decision");
  },
}));
