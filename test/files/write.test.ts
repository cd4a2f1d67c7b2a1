import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Draft, writeFileWhole, writeWhole, writeWholeSoon } from "#src/files/write.js";
import { folder } from "../razz.js";

it("drafts that were never finished go with the next write", async () => {
  const root = folder();
  const drafts = [new Draft(join(root, "a")), new Draft(join(root, "a"))];
  await writeFileWhole(join(root, "a"), false, (write) => write("new"));
  expect(readdirSync(root)).toEqual(["a"]);
  for (const draft of drafts) draft.close();
});

it("a write that is left to the disk lands, unless a later one has overtaken it", async () => {
  const root = folder();
  const path = join(root, "a");
  await writeWholeSoon(path, "first", () => {});
  expect(readFileSync(path, "utf8")).toBe("first");
  const overtaken = writeWholeSoon(path, "stale", () => {});
  writeWhole(path, "later");
  await expect(overtaken).rejects.toThrow("another program is writing it too");
  expect([readFileSync(path, "utf8"), readdirSync(root)]).toEqual(["later", ["a"]]);
});

it("a user's file that looks like a draft is left alone", () => {
  const root = folder({ "a.csv.partial": "mine" });
  writeWhole(join(root, "a.csv"), "new");
  expect(readFileSync(join(root, "a.csv.partial"), "utf8")).toBe("mine");
});

it("of two writers at once, the earlier fails and the file is the later one's", async () => {
  const path = join(folder(), "a");
  const earlier = writeFileWhole(path, true, async (write) => {
    await write("earlier");
    writeWhole(path, "later");
    await write(" and more");
  });
  await expect(earlier).rejects.toThrow("another program is writing it too");
  expect(readFileSync(path, "utf8")).toBe("later");
});

it.skipIf(process.platform === "win32")("a working folder that has been deleted is an error, and no hang", () => {
  const code = `import { rmdirSync } from "node:fs";
    import { writeWhole } from "${new URL("../../build/src/files/write.js", import.meta.url).href}";
    rmdirSync(process.cwd());
    writeWhole("results/a/summary.json", "");`;
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", code], {
    cwd: folder(),
    timeout: 30_000,
  });
  expect(String(stderr)).toContain("cannot write results/a: its folder is gone");
});
