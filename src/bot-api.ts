// What a bot gets from `import "razz-arena"`. It draws on nothing of Node's, so it loads fast and runs anywhere.
export { Outage } from "./base/errors.js";
export { type Card, formatCards, parseCards, rankOf, suitOf } from "./game/cards.js";
export { type Equity, equity, type EquityOptions, type HandEquity, type PartialCards } from "./game/equity/equity.js";
export type { Action, ActionName } from "./game/history.js";
export { describeLow, type Low, lowOf } from "./game/low.js";
export type { Rules } from "./game/rules.js";
export { batched } from "./bot/batched.js";
export {
  type Answer,
  type AnyParams,
  asView,
  type Bot,
  defineBot,
  type HandResult,
  type HandResultData,
  type Objection,
  type Player,
  type Setup,
  type Table,
  type View,
  type ViewData,
  type Weights,
} from "./bot/contract.js";
export { describeView } from "./bot/describe.js";
export { type EncodeOptions, encodeView, ENCODING, encodingLength } from "./bot/encoding.js";
export { State } from "./kit/state.js";
export type { TableOptions } from "./kit/table.js";
