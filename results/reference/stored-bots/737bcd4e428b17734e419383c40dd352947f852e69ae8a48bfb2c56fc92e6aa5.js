 

// call.ts
import { defineBot } from "razz-package:razz-arena:call.ts";
var call_default = defineBot(() => ({ act: () => "call" }));
export {
  call_default as default
};
