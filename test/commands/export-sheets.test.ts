import { deserialize, serialize } from "node:v8";
import fc from "fast-check";
import { expect, it } from "vitest";
import { parquetJoiner, parquetSheet } from "../../src/formats/parquet.js";
import { csvLineOf } from "../../src/commands/export/sheets.js";

it("writes any number in CSV as String does", () => {
  const lineOf = csvLineOf({ number: "double" });
  const numbers = fc.oneof(fc.integer({ min: -2000, max: 2_000_000 }), fc.maxSafeInteger(), fc.double());
  fc.assert(
    fc.property(numbers, (number) => {
      expect(lineOf([number])).toBe(`${String(number)}\n`);
    }),
    { seed: 1, examples: [[1000], [1001], [1_000_000], [1e21]] },
  );
});

it("keeps no part of a Parquet page's message for the footer", () => {
  const columns = { cards: "cards" } as const;
  const sheet = parquetSheet(columns);
  for (const cards of ["Ks", "As"]) sheet.add([cards]);
  const page = deserialize(serialize(sheet.finish()));
  const { statistics } = page.groups[0].columns[0].meta_data;
  expect(statistics.min_value.buffer).toBe(page.bytes.buffer);
  parquetJoiner(columns).add(page);
  const kept = [statistics.min_value, statistics.max_value].map(({ buffer }) => Buffer.from(buffer).toString());
  expect(kept).toEqual(["As", "Ks"]);
});
