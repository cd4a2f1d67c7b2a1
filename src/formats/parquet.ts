// Parquet, in row groups that are encoded apart, on any thread, and then joined into one file.
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";
import { cardsText, columnsOf, type Sheet } from "./hand-sheets.js";

/** Encoded rows, and what the file's footer says of them. Offsets are those of a file that holds nothing else. */
export interface ParquetPage {
  readonly bytes: Uint8Array;
  readonly groups: ParquetWriter["row_groups"];
}

const MAGIC_LENGTH = 4;
const TEXT_COLUMNS = new Set(["bot", "cards"]);
const LONG_COLUMNS = new Set(["tournament", "hand", "deal"]);

function openWriter(isFreezeout: boolean): ParquetWriter {
  const columns = columnsOf(isFreezeout).map((name): SchemaElement => ({
    name,
    repetition_type: "REQUIRED",
    ...(TEXT_COLUMNS.has(name)
      ? { type: "BYTE_ARRAY", converted_type: "UTF8" }
      : { type: LONG_COLUMNS.has(name) ? "INT64" : "INT32" }),
  }));
  return new ParquetWriter({
    writer: new ByteWriter(),
    schema: [{ name: "root", num_children: columns.length }, ...columns],
    kvMetadata: [{ key: "format", value: "razz-rows/1" }],
  });
}

export function parquetSheet(isFreezeout: boolean): Sheet<ParquetPage> {
  const columns = columnsOf(isFreezeout).map((name) => ({ name, data: [] as (number | string)[] }));
  return {
    add(label, hand, names) {
      const start = Object.values(label) as number[];
      names.forEach((name, seat) =>
        [...start, seat, name, cardsText(hand, seat), hand.net(seat)].forEach((cell, index) =>
          columns[index]!.data.push(cell),
        ),
      );
    },
    finish() {
      const file = openWriter(isFreezeout);
      const columnData = columns.map(({ name, data }) => ({
        name,
        data: LONG_COLUMNS.has(name) ? BigInt64Array.from(data, BigInt) : data,
        offsetIndex: false,
      }));
      void file.write({ columnData, rowGroupSize: Math.max(1, columns[0]!.data.length) });
      return { bytes: file.writer.getBytes().slice(MAGIC_LENGTH), groups: file.row_groups };
    },
  };
}

/** Gives the bytes of a file piece by piece: its start, each of its pages, and its end. */
export class ParquetJoiner {
  private readonly file: ParquetWriter;
  private shift = 0n;

  constructor(isFreezeout: boolean) {
    this.file = openWriter(isFreezeout);
  }

  start(): Uint8Array {
    return this.file.writer.getBytes().slice();
  }

  add({ bytes, groups }: ParquetPage): Uint8Array {
    for (const group of groups) {
      for (const chunk of group.columns) {
        const data = chunk.meta_data!;
        chunk.file_offset += this.shift;
        data.data_page_offset += this.shift;
        if (data.dictionary_page_offset !== undefined) data.dictionary_page_offset += this.shift;
      }
      this.file.row_groups.push(group);
      this.file.num_rows += group.num_rows;
    }
    this.shift += BigInt(bytes.length);
    return bytes;
  }

  end(): Uint8Array {
    void this.file.finish();
    return this.file.writer.getBytes().subarray(MAGIC_LENGTH);
  }
}
