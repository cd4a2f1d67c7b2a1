// Small hand histories, written for these tests.
import { PhhReader } from "../../src/formats/phh-reader.js";

/** Ann brings in, and Bob wins a pot of 2 + 10 + 20 with a seven against a jack. */
export const ACTIONS = [
  "d dh p1 2c3cKc, d dh p2 Ad2d7d, p1 pb, p2 cbr 5, p1 cc",
  "d dh p1 4c, d dh p2 3d, p2 cc, p1 cc",
  "d dh p1 9c, d dh p2 4d, p2 cbr 10, p1 cc",
  "d dh p1 Jc, d dh p2 Qd, p2 cc, p1 cc",
  "d dh p1 Qc, d dh p2 Kd, p2 cc, p1 cc",
  "p1 sm 2c3cKc4c9cJcQc, p2 sm Ad2d7d3d4dQdKd",
].join(", ");

/** A hand as TOML. `actions` are parted by commas; a field is TOML text, or `null` to leave it out. */
export function sample(actions = ACTIONS, fields: Record<string, string | null> = {}): string {
  const all = {
    variant: "'FR'",
    ante_trimming_status: "true",
    antes: "[1, 1]",
    bring_in: "2",
    small_bet: "5",
    big_bet: "10",
    starting_stacks: "[100, 100]",
    actions: `['${actions.replaceAll(", ", "', '")}']`,
    finishing_stacks: "[84, 116]",
    ...fields,
  };
  return Object.entries(all)
    .map(([key, value]) => (value === null ? "" : `${key} = ${value}\n`))
    .join("");
}

/** Hands under `[1]`, `[2]`, …. A sample takes 11 lines there. */
export function numbered(...hands: string[]): string {
  return hands.map((hand, index) => `[${index + 1}]\n${hand}\n`).join("");
}

/** All the hands of a text. */
export function parsePhh(text: string) {
  const reader = new PhhReader();
  return [...reader.push(text), ...reader.end()];
}
