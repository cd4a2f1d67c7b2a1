// Reads what a command writes, and packs the views that follow a request. docs/protocol.md is the contract.
import { StringDecoder } from "node:string_decoder";
import { attempt } from "../../base/errors.js";
import type { View } from "../../bot/contract.js";
import { ACTIONS, ENCODING, type Encoding, newRows, rowWidth } from "../../bot/encoding.js";
import { SeatView } from "../../bot/view.js";
import { PACKING, packViews } from "../packed-view.js";
import { Breakdown, Misplay } from "../../bot/fault.js";

export const PROTOCOL = "razz-bot/1";
/** The answers to a full request, each with an error's text, take a small part of this. */
export const MAX_LINE_BYTES: number = 4 * 2 ** 20;

const TOO_LONG = `wrote a line of more than ${MAX_LINE_BYTES / 2 ** 20} MB`;
const MAX_ERROR = 1000;

/** Cuts a stream of bytes into lines, and leaves out the blank ones. */
export class Lines {
  private readonly decoder = new StringDecoder();
  private line = "";
  private bytes = 0;

  /** The lines that this chunk completes. It throws a {@link Breakdown} as soon as one is too long. */
  *read(chunk: Uint8Array): Generator<string> {
    const pieces = this.decoder.write(chunk).split("\n");
    for (const [at, piece] of pieces.entries()) {
      this.line += piece;
      if ((this.bytes += Buffer.byteLength(piece)) > MAX_LINE_BYTES) throw new Breakdown("answer", TOO_LONG);
      if (at === pieces.length - 1) return;
      // Trimming also takes off a carriage return and a byte-order mark.
      const line = this.line.trim();
      [this.line, this.bytes] = ["", 0];
      if (line !== "") yield line;
    }
  }
}

/** A breach of the protocol. The line stays out of the message, since what it holds may differ from run to run. */
export function breach(message: string, line: string): Breakdown {
  return new Breakdown("answer", message, { detail: `It wrote: ${line.slice(0, 200)}` });
}

function readObject(line: string): Record<string, unknown> {
  const object = line.startsWith("{") && attempt(() => JSON.parse(line) as Record<string, unknown>);
  if (object) return object;
  throw breach("wrote a line that is not a JSON object. Standard output is for replies: print to standard error", line);
}

/** What a command asks for in its first line. */
export interface Wishes {
  /** It may reply in any order. */
  readonly unordered: boolean;
  readonly checksTables: boolean;
  /** How it is sent its views. With neither of these, they are JSON. */
  readonly isPacked: boolean;
  readonly encoding: Encoding | null;
}

export function readGreeting(line: string): Wishes {
  const { protocol, unordered, checksTables, encoding = null, packing, views } = readObject(line);
  if (protocol !== PROTOCOL) throw breach(`did not begin with {"protocol":"${PROTOCOL}"}`, line);
  if (encoding !== null && encoding !== 1 && encoding !== 2)
    throw breach("asked for an encoding that this release does not have. It has versions 1 and 2", line);
  // A packing is only a wish, which a release that lacks it passes over.
  const isPacked = packing === PACKING && (encoding === null || views === true);
  return { unordered: unordered === true, checksTables: checksTables === true, isPacked, encoding };
}

/** Reads a reply to one of the requests that are `open`, each with its number of calls. */
export function readReply(line: string, open: Pick<Map<unknown, number>, "get">): { id: unknown; answers: unknown[] } {
  const { id, answers } = readObject(line);
  if (open.get(id) === undefined)
    throw breach(`answered the wrong request. A reply repeats the "id" of its request`, line);
  if (Array.isArray(answers) && answers.length === open.get(id)) return { id, answers };
  throw breach(`did not give one of its "answers" for each call`, line);
}

/** An answer to an encoded view may also be a network's output: an action's number, or a list of the three weights. */
export function fromOutput(answer: unknown): unknown {
  if (typeof answer === "number") return ACTIONS[answer] ?? answer;
  return Array.isArray(answer) && answer.length === 3 ? { fold: answer[0], call: answer[1], raise: answer[2] } : answer;
}

/** The fault that an answer reports, if it reports one. */
export function faultIn(answer: unknown): Misplay | null {
  if (typeof answer !== "object" || answer === null) return null;
  const { error, where } = answer as Record<string, unknown>;
  if (typeof error !== "string") return null;
  const evidence = typeof where === "string" ? { where: where.slice(0, MAX_ERROR) } : {};
  return new Misplay("error", `threw ${error.slice(0, MAX_ERROR)}`, evidence);
}

const buffers = { 1: newRows(1, 0), 2: newRows(2, 0) };

/**
 * What goes with a request whose calls to act have these views: packed, encoded, or first one and then the other. Its
 * JSON gains the `keys`, each after a comma. The next attachment may write over the `bytes`.
 */
export function attachmentOf({ isPacked, encoding }: Wishes, views: View[]): { keys: string; bytes?: Uint8Array } {
  const rows = encoding === null ? null : encoded(encoding, views);
  if (!isPacked) return rows === null ? { keys: "" } : { keys: `,"bytes":${rows.length}`, bytes: rows };
  const { bytes: packed, rules } = packViews(views);
  const bytes = rows === null ? packed : Buffer.concat([packed, rows]);
  const split = rows === null ? "" : `,"encoded":${rows.length}`;
  return { keys: `,"rules":${JSON.stringify(rules)},"bytes":${bytes.length}${split}`, bytes };
}

/** A row for each view, cut after the last number that any of their tables uses. */
function encoded(encoding: Encoding, views: readonly View[]): Uint8Array {
  const width = rowWidth(encoding, Math.max(0, ...views.map(({ seats }) => seats)));
  const length = width * views.length;
  // The zeros at the end of an encoding may run into the next row, before that is written.
  if (buffers[encoding].length < length + ENCODING.length)
    buffers[encoding] = newRows(encoding, length + ENCODING.length);
  const rows = buffers[encoding].fill(0, 0, length);
  views.forEach((view, row) => SeatView.encode(view, rows, row * width));
  return new Uint8Array(rows.buffer, 0, rows.BYTES_PER_ELEMENT * length);
}
