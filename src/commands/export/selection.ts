// Which hands an export holds, by their numbers and by what happened in them, and how they are cut into parts.
import { InputError, option, refuseOptions } from "../../base/errors.js";
import { parseCount } from "../../base/quantities.js";
import { entryNamed } from "../../experiment/experiment.js";
import { type Hand, SHOWDOWN } from "../../game/hand.js";
import { mostLoss, SHORT_STREET_NAMES, STREET_NAMES } from "../../game/rules.js";
import { kindOf } from "../../match/kind.js";
import { isFreezeout, rotationsOf } from "../../match/terms.js";
import { type HandSource, numberUpTo, plannedSpan, playedSpan, type Span, spanOfRound } from "../../play/replayer.js";
import type { Job } from "../../pool/job.js";
import { makeBotLog, tablesInPlay } from "../../standings/bot-log.js";

/** The kinds of file that {@link exportHands} writes. */
export type HandFormat = "phh" | "jsonl" | "csv" | "parquet";

/** What one row is: a seat in a hand, a decision, or a bot's score in one round at one table. */
export type RowKind = "seats" | "decisions" | "rounds";

/** A hand is kept if one of its seats meets all of these. */
export interface HandFilter {
  /** The seat is this entry's. */
  readonly bot?: string | undefined;
  /** It was dealt this street, or a later one: 3 to 7, or a name such as `"fifth"`. */
  readonly street?: number | string | undefined;
  /** It reached the showdown, or did not. Without `bot`, the hand had a showdown, or had none. */
  readonly showdown?: boolean | undefined;
  /** It won at least this many chips. */
  readonly won?: number | string | undefined;
  /** It lost at least this many chips. */
  readonly lost?: number | string | undefined;
}

/** @internal */
export const FILTER_KEYS = ["bot", "street", "showdown", "won", "lost"] as const;

/** @internal A filter that has been checked. A seat's chips must be from `least` to `most`. */
export type Filter = Pick<HandFilter, "bot" | "showdown"> & Readonly<Record<"street" | "least" | "most", number>>;

/** @internal */
export function parseFilter(job: Job, { bot, street = 3, showdown, won, lost }: HandFilter): Filter {
  if (won !== undefined && lost !== undefined)
    throw new InputError(`no seat both wins and loses. Give ${option("won")} or ${option("lost")}`);
  const word = String(street).toLowerCase();
  const at = STREET_NAMES.findIndex((name, index) => [name, SHORT_STREET_NAMES[index], `${index + 3}`].includes(word));
  if (at < 0)
    throw new InputError(`${option("street")} must be 3 to 7, or a name such as fifth, not ${JSON.stringify(street)}`);
  const least = won === undefined ? -Infinity : parseCount(won, option("won"));
  const most = lost === undefined ? Infinity : -parseCount(lost, option("lost"));
  return { bot: bot === undefined ? bot : entryNamed(job, bot).name, showdown, street: at + 3, least, most };
}

/** @internal `names` go by seat. */
export function keeps({ bot, street, showdown, least, most }: Filter, hand: Hand, names: readonly string[]): boolean {
  if (bot === undefined && showdown !== undefined && hand.wentToShowdown() !== showdown) return false;
  return names.some(
    (name, seat) =>
      name === (bot ?? name) &&
      hand.cardsHeld(seat) >= street &&
      (showdown === undefined || (hand.exitOf(seat) === SHOWDOWN) === showdown) &&
      hand.net(seat) >= least &&
      hand.net(seat) <= most,
  );
}

/** Which hands to export. Default: all of them. */
export interface HandChoice {
  /** Hands at each table, rounded up to whole deals: in place of a config's, or the first of a run's. */
  readonly hands?: number | string | undefined;
  /** The same for a freezeout. */
  readonly tournaments?: number | string | undefined;
  /** Such as `"101-200"`: hands at each table, or in a freezeout, tournaments. Both ends are included. */
  readonly range?: string | undefined;
  /** One table, from 1. */
  readonly table?: number | string | undefined;
}

/** @internal */
export function chooseTables({ job, run }: HandSource, { table }: HandChoice): number[] {
  // Without a checkpoint, only the summary knows who was disqualified.
  const counted = run?.state ? undefined : run?.summary?.tables.map((each) => each.table - 1);
  const inPlay = counted ?? tablesInPlay(run?.botLog ?? makeBotLog(job), job);
  if (table === undefined) return inPlay;
  const chosen = numberUpTo(table, option("table"), job.tables.length, "the tables");
  if (inPlay.includes(chosen - 1)) return [chosen - 1];
  throw new InputError(`table ${chosen} is left out of the run, because a bot there is disqualified`);
}

/** @internal */
export function chooseSpan({ job, run }: HandSource, choice: HandChoice): Span {
  const { unit } = kindOf(job.terms);
  let span = run ? playedSpan(run) : plannedSpan(job);
  const within = (flag: string, wanted: Span): Span => {
    if (wanted.first >= span.first && wanted.last <= span.last && wanted.first <= wanted.last) return wanted;
    throw new InputError(`${flag} is out of range: the ${unit} go from ${span.first} to ${span.last}`);
  };
  if (run) {
    if (span.last < span.first)
      throw new InputError(`${run.folder} holds no ${unit} yet. Go on with the run, or export its config`);
    const other = unit === "hands" ? "tournaments" : "hands";
    refuseOptions(choice, [other], `does not apply to "format: ${job.terms.format}". Use ${option(unit)}`);
    const count = choice[unit];
    if (count !== undefined) {
      const { last } = plannedSpan({ ...job, length: parseCount(count, option(unit)) });
      span = within(option(unit, count), { first: span.first, last: span.first - 1 + last });
    }
  }
  if (choice.range === undefined) return span;
  const ends = choice.range.split(/-|–|\.\./).map((end) => end.trim());
  if (ends.length > 2 || ends[0] === "")
    throw new InputError(`${option("range")} must be A-B, such as 101-200, not ${JSON.stringify(choice.range)}`);
  const first = parseCount(ends[0]!, `the start of ${option("range")}`);
  const last = ends[1] === "" ? span.last : parseCount(ends.at(-1)!, `the end of ${option("range")}`);
  if (ends[1] !== "" && last < first)
    throw new InputError(`${option("range", choice.range)} runs backwards. Write ${last}-${first}`);
  return within(option("range", choice.range), { first, last });
}

/** What a part keeps until its end is soon garbage. If that end comes late, it is old by then, and the heap grows. */
const TEXT_PART_HANDS = 400;
/** A part of Parquet is a row group. Its size must not depend on the workers, or the file's bytes would. */
const ROW_GROUP = { rows: 25_000, fewest: 16 };
/** A round is a few rows, so a part of rounds is sized by the time that it takes. */
const ROUNDS_PART_HANDS = 500_000;
/** About as many as a seat makes in a hand. */
const DECISIONS_OF_A_SEAT = 3;
/** A tournament's length is not known before it is played. This is about that of the default stakes. */
const HANDS_IN_A_TOURNAMENT = 200;
/** A match that is longer than this is played once for each such part of it, so that memory stays flat. */
const MOST_HANDS_OF_A_MATCH = 25_000;
/** The same for the bets that the rules allow in a part, where its format lists every action. */
const MOST_BETS = 500_000;

/** @internal Cuts each table's span into whole matches, as many to a part as suit the format, and a long match into pieces. */
export function* partsOf(
  job: Job,
  { format, rows, ...span }: Span & { readonly format: HandFormat; readonly rows: RowKind },
  tables: readonly number[],
  workers: number,
): Generator<Span & { table: number }> {
  const { terms } = job;
  const { cap, smallBet, bigBet } = terms.rules;
  const rowsOfAHand = terms.seats * (rows === "decisions" ? DECISIONS_OF_A_SEAT : 1);
  const hands =
    rows === "rounds" ? ROUNDS_PART_HANDS : format === "parquet" ? ROW_GROUP.rows / rowsOfAHand : TEXT_PART_HANDS;
  const most = isFreezeout(terms) ? hands / (HANDS_IN_A_TOURNAMENT * rotationsOf(terms)) : hands;
  const share =
    (tables.length * (span.last - span.first + 1)) / (format === "parquet" ? ROW_GROUP.fewest : 4 * workers);
  const step = spanOfRound(job) * Math.max(1, Math.floor(Math.min(most, share) / spanOfRound(job)));

  const bets = Math.min(cap === "none" ? Infinity : 5 * cap, mostLoss(terms.rules) / Math.min(smallBet, bigBet));
  const listsActions = rows === "decisions" || format === "phh" || format === "jsonl";
  const byBets = listsActions ? Math.ceil(MOST_BETS / bets) : Infinity;
  const longest = rows === "rounds" ? Infinity : Math.min(MOST_HANDS_OF_A_MATCH, byBets);
  for (const table of tables) {
    for (let first = span.first, last = 0; first <= span.last; first = last + 1) {
      last = Math.min(span.last, Math.ceil(first / step) * step, first + longest - 1);
      yield { table, first, last };
    }
  }
}
