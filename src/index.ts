// The public API. Everything here is a promise: it works in every later release.
export * from "./bot-api.js";
export { InputError } from "./game/errors.js";
export { type Finding, type Verification, verify, type VerifyOptions } from "./analysis/verify.js";
