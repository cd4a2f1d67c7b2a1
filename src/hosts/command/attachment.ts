// The views that follow a request's line as bytes. docs/formats.md is the contract.
import type { View } from "../../bot/contract.js";
import { type Encoding, ENCODING, newRows, rowWidth } from "../../bot/encoding.js";
import { SeatView } from "../../bot/view.js";
import { packViews } from "../packed-view.js";
import type { ViewFormat } from "./protocol.js";

interface Attachment {
  /** What the request's JSON gains, with a comma before each key. */
  readonly keys: string;
  /** The next attachment may write over these. */
  readonly bytes?: Uint8Array;
}

const buffers = { 1: newRows(1, 0), 2: newRows(2, 0) };

/** What goes with a request whose calls to act have these views: packed, encoded, or first one and then the other. */
export function attachmentOf({ isPacked, encoding }: ViewFormat, views: readonly View[]): Attachment {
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
