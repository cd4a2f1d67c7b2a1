 

// random.ts
import { defineBot } from "razz-package:razz-arena:random.ts";
var EVEN = { fold: 1, call: 1, raise: 1 };
var random_default = defineBot(() => ({ act: () => EVEN }));
export {
  random_default as default
};
