// Parquet, in row groups that are encoded apart, on any thread, and then joined into one file.
import { ByteWriter, ParquetWriter, type SchemaElement } from "hyparquet-writer";

/** A `name` is any text, of which there are few different ones. `cards` are ASCII. Only a `double` may be `null`. */
export type Columns = Readonly<Record<string, "int" | "long" | "double" | "name" | "cards">>;
export type Row = readonly (number | string | null)[];

/** Encoded rows, and what a Parquet footer says of them. Offsets are those of a file that holds nothing else. */
export interface Page {
  readonly bytes: Uint8Array;
  readonly groups: ParquetWriter["row_groups"];
}

/** Takes rows, and gives them back in some format. */
export interface Sheet {
  add(row: Row): void;
  finish(): Page;
}

/** Gives a file piece by piece: its start, each of its pages, and its end. */
export interface Joiner {
  readonly start: string | Uint8Array;
  add(page: Page): Uint8Array;
  end(): string | Uint8Array;
}

const MAGIC_LENGTH = 4;
const TEXT = { type: "BYTE_ARRAY", converted_type: "UTF8", repetition_type: "REQUIRED" } as const;
const TYPES: Readonly<Record<Columns[string], Omit<SchemaElement, "name">>> = {
  int: { type: "INT32", repetition_type: "REQUIRED" },
  long: { type: "INT64", repetition_type: "REQUIRED" },
  double: { type: "DOUBLE", repetition_type: "OPTIONAL" },
  name: TEXT,
  cards: TEXT,
};

function openWriter(types: Columns): ParquetWriter {
  const columns = Object.entries(types).map(([name, type]): SchemaElement => ({ name, ...TYPES[type] }));
  return new ParquetWriter({
    writer: new ByteWriter(),
    schema: [{ name: "root", num_children: columns.length }, ...columns],
    kvMetadata: [{ key: "format", value: "razz-rows/1" }],
  });
}

/**
 * Until they are written, rows are kept as bytes. As objects they would outlive the young generation, and a thread's
 * heap would grow with their garbage; and the writer would give each string a buffer of its own.
 */
export function parquetSheet(columns: Columns): Sheet {
  const types = Object.values(columns);
  /** Row by row. A name is a place in `names`, cards are where their text ends in their column's `texts`, and `null` is NaN. */
  const values = new ByteWriter();
  const texts = types.map((type) => (type === "cards" ? new ByteWriter() : null));
  const names = new Map<string, number>();
  return {
    add(row) {
      row.forEach((value, column) => {
        const text = texts[column];
        if (typeof value !== "string") return values.appendFloat64(value ?? NaN);
        if (!text) return values.appendFloat64(names.get(value) ?? names.set(value, names.size).size - 1);
        for (let at = 0; at < value.length; at++) text.appendUint8(value.charCodeAt(at));
        return values.appendFloat64(text.offset);
      });
    },
    finish() {
      const rows = { length: values.offset / 8 / types.length };
      const listed = [...names.keys()];
      const columnData = Object.entries(columns).map(([name, type], column) => {
        const at = (row: number): number =>
          row < 0 ? 0 : values.view.getFloat64(8 * (row * types.length + column), true);
        const letters = texts[column]?.getBytes();
        const data = {
          int: () => Int32Array.from(rows, (_, row) => at(row)),
          long: () => BigInt64Array.from(rows, (_, row) => BigInt(at(row))),
          double: () => Array.from(rows, (_, row) => (Number.isNaN(at(row)) ? null : at(row))),
          name: () => Array.from(rows, (_, row) => listed[at(row)]),
          cards: () => Array.from(rows, (_, row) => letters!.subarray(at(row - 1), at(row))),
        }[type]();
        return { name, data, offsetIndex: false };
      });
      const file = openWriter(columns);
      void file.write({ columnData, rowGroupSize: Math.max(1, rows.length) });
      return { bytes: file.writer.getBytes().slice(MAGIC_LENGTH), groups: file.row_groups };
    },
  };
}

export function parquetJoiner(columns: Columns): Joiner {
  const file = openWriter(columns);
  let shift = 0n;
  return {
    start: file.writer.getBytes().slice(),
    add({ bytes, groups }) {
      for (const chunk of groups.flatMap((group) => group.columns)) {
        const data = chunk.meta_data!;
        chunk.file_offset += shift;
        data.data_page_offset += shift;
        if (data.dictionary_page_offset !== undefined) data.dictionary_page_offset += shift;
        // These are kept until the footer. Bytes that came in one message with the page would keep all of that.
        const { statistics = {} } = data;
        for (const end of ["min_value", "max_value"] as const)
          if (statistics[end] instanceof Uint8Array) statistics[end] = new Uint8Array(statistics[end]);
      }
      file.row_groups.push(...groups);
      shift += BigInt(bytes.length);
      return bytes;
    },
    end() {
      file.num_rows = file.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
      void file.finish();
      return file.writer.getBytes().subarray(MAGIC_LENGTH);
    },
  };
}
