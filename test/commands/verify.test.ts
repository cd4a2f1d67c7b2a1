import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { verify } from "../../src/commands/verify/verify.js";
import { MAX_HAND_LENGTH } from "../../src/formats/phh-reader.js";
import { folder, razz, start } from "../razz.js";
import { ACTIONS, numbered, sample } from "../formats/sample.js";

const WRONG = sample(ACTIONS.replace("cbr 10", "cbr 15"));
const MIXED = numbered(
  sample(),
  WRONG,
  "variant = 'NT'",
  "variant = ",
  sample("d dh p1 2c3cKc"),
  sample(ACTIONS, { finishing_stacks: null }),
);

describe("verify", () => {
  test("counts each kind of hand, and places each finding", async () => {
    const file = join(folder({ "mixed.phhs": MIXED }), "mixed.phhs");
    expect(await verify(file)).toMatchObject({
      agree: 2,
      differ: 1,
      unjudged: 1,
      skipped: 1,
      broken: 1,
      withoutStacks: 1,
      files: 1,
      findings: [
        { kind: "differ", file, line: 20, hand: "2", action: 12 },
        { kind: "broken", line: 26, hand: "4" },
        { kind: "unjudged", line: 35, hand: "5" },
      ],
    });
  });

  test("tells its progress through all of its files", async () => {
    const text = numbered(...Array(300).fill(sample()));
    const told = [];
    await verify(folder({ "a.phhs": text, "b.phhs": text }), { onProgress: (progress) => told.push(progress) });
    expect(told.filter(({ share }) => share <= 0.5).length).toBeGreaterThan(1);
    expect(told.find(({ share }) => share > 0.5).hands).toBe(300);
    expect(told.at(-1).share).toBe(1);
  });

  test("counts the hands that were raked", async () => {
    const text = numbered(sample(), sample(ACTIONS, { finishing_stacks: null, winnings: "[0, 31]" }));
    expect(await verify(folder({ "a.phhs": text }))).toMatchObject({ agree: 2, raked: 1, withoutStacks: 0 });
  });

  test("reads no further than a hand that is too long", async () => {
    const file = join(
      folder({ "long.phhs": numbered(sample(), "x".repeat(MAX_HAND_LENGTH + 1e6), sample()) }),
      "long.phhs",
    );
    expect(await verify(file)).toMatchObject({
      agree: 1,
      findings: [{ kind: "broken", hand: "2", message: expect.stringContaining("the rest is not read") }],
    });
  });

  test("searches folders, in UTF-8 and UTF-16, past other files and links that go round", async () => {
    const text = sample(ACTIONS, { players: "['Zoë', 'Bob']" });
    const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
    const root = folder({
      "a é/bom.PHH": `\ufeff${text}`,
      "le.phh": utf16,
      "be.phh": Buffer.from(utf16).swap16(),
      "bare.phh": utf16.subarray(2),
      "latin.phh": Buffer.from(text, "latin1"),
      "notes.txt": "no hand",
      "._le.phh": "no hand",
    });
    symlinkSync(root, join(root, "round"), "junction");
    const refusal = { message: expect.stringContaining("Save it as UTF-8") };
    expect(await verify([root])).toMatchObject({ agree: 3, broken: 2, findings: [refusal, refusal] });
  });

  test("names what is missing, empty or compressed, and reads the rest", async () => {
    const root = folder({ "empty.phh": "", "a.gz": gzipSync(sample()), "none/a.txt": "", "good.phh": sample() });
    const result = await verify(["gone.phh", "empty.phh", "a.gz", "none", "good.phh"].map((name) => join(root, name)));
    const causes = [/no such file/, /holds no hand/, /compressed/, /holds no \.phh/];
    expect(result).toMatchObject({
      agree: 1,
      broken: 4,
      findings: causes.map((cause) => ({ message: expect.stringMatching(cause) })),
    });
  });

  test("keeps a bounded list of findings, and counts them all", async () => {
    const result = await verify(folder({ "many.phhs": numbered(...Array(300).fill(WRONG)) }), { maxFindings: 2 });
    expect(result).toMatchObject({ differ: 300, findings: [{ hand: "1" }, { hand: "2" }] });
  });
});

describe("razz verify", () => {
  test("exits 0 for hands from standard input that agree or cannot be judged", async () => {
    const { child, done } = start(folder(), ["verify", "-", "--json"]);
    child.stdin.end(numbered(sample(), sample("d dh p1 2c3cKc")));
    const { code, stdout } = await done;
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { agree: 1, differ: 0, unjudged: 1 }]);
  });

  test("exits 2 if no hand could be judged", async () => {
    const { code, stderr } = await razz(
      folder({ "a.phhs": numbered("variant = 'NT'", sample("d dh p1 2c3cKc")) }),
      "verify",
      ".",
    );
    expect([code, stderr]).toEqual([2, "No hand could be judged, so nothing was checked.\n"]);
  });

  test("says in one line that a poker site's own text is not PHH, however long it is", async () => {
    const text = "***** Some Room, game 77 *****\nSeat 3: Cy ( 1,500 )\nCy brings in [5]\n\n".repeat(20_000);
    expect(await razz(folder({ "room.txt": text }), "verify", "room.txt")).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringMatching(/^room.txt: this is a poker site's own text.*PHH.*\n$/),
    });
  });

  test("exits 1 if a hand differs, naming the file, the line, the hand and the action", async () => {
    const { code, stdout, stderr } = await razz(folder({ "mixed.phhs": MIXED }), "verify", "mixed.phhs");
    expect(code).toBe(1);
    expect(stdout).toContain("mixed.phhs:20: hand 2 differs: action 12, 'p2 cbr 15': a bet or raise here goes to 10\n");
    expect(stdout).toContain("2 hands agree, 1 differs, 1 cannot be judged");
    expect(stderr).toContain("mixed.phhs:26: hand 4 is broken");
  });

  test("exits 2 if a file is missing, and prints its name as text", async () => {
    const { code, stderr } = await razz(folder({ "a.phh": sample() }), "verify", "a.phh", "\x1b[2J.phh");
    expect([code, stderr]).toEqual([2, "\\u001b[2J.phh: no such file or folder\n"]);
  });
});
