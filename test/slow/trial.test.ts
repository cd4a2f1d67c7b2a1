// Bots in languages whose files nobody watches. Only the trial can tell what they need.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { reproduce, run } from "../../dist/index.js";
import { program } from "../needs.js";
import { folder, razz, read, write } from "../razz.js";

/** Each always gives the answer that it finds in data/, and calls if it finds none. */
const BOTS = {
  "in C, that computes a file's name": {
    needs: "cc",
    source: "bot.c",
    build: ["cc", "bot.c", "-o", "bot"],
    command: ["./bot"],
    code: String.raw`#include <stdio.h>
      #include <stdlib.h>
      #include <string.h>
      int main(void) {
        char name[32], answer[8] = "call", *line = NULL; size_t size = 0; FILE *file;
        for (int n = 1; sprintf(name, "data/%d.txt", n), file = fopen(name, "r"); n++) fscanf(file, "%7s", answer);
        getline(&line, &size, stdin); puts("{\"protocol\":\"razz-bot/1\"}"); fflush(stdout);
        while (getline(&line, &size, stdin) > 0) {
          printf("{\"id\":%d,\"answers\":[", atoi(strstr(line, "\"id\":") + 5));
          int count = 0;
          for (char *at = line; (at = strstr(at, "\"type\":\"")); at++)
            printf(strncmp(at + 8, "act\"", 4) ? "%snull" : "%s\"%s\"", count++ ? "," : "", answer);
          puts("]}"); fflush(stdout);
        }
      }`,
  },
  "in Perl, that looks before it opens": {
    needs: "perl",
    source: "bot.pl",
    command: ["perl", "bot.pl"],
    code: String.raw`$| = 1; my $answer = "call";
      for my $n (1, 2) { if (-e "data/$n.txt") { open my $file, "<", "data/$n.txt"; chomp($answer = <$file>) } }
      <STDIN>; print qq({"protocol":"razz-bot/1"}\n);
      while (<STDIN>) {
        my ($id) = /"id":(\d+)/;
        print qq({"id":$id,"answers":[) . join(",", map { $_ eq "act" ? qq("$answer") : "null" } /"type":"(\w+)"/g) . "]}\n";
      }`,
  },
  "in Java, that lists a folder": {
    needs: "javac",
    source: "Bot.java",
    build: ["javac", "Bot.java"],
    command: ["java", "Bot"],
    files: ["Bot.class"],
    code: String.raw`import java.io.*; import java.nio.file.*; import java.util.*; import java.util.regex.*;
      public class Bot {
        public static void main(String[] words) throws Exception {
          File[] files = new File("data").listFiles();
          String answer = files == null ? "call" : Files.readString(Collections.max(Arrays.asList(files)).toPath()).trim();
          BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
          in.readLine(); System.out.println("{\"protocol\":\"razz-bot/1\"}");
          for (String line; (line = in.readLine()) != null;) {
            Matcher id = Pattern.compile("\"id\":(\\d+)").matcher(line), type = Pattern.compile("\"type\":\"(\\w+)\"").matcher(line);
            List<String> out = new ArrayList<>();
            while (type.find()) out.add(type.group(1).equals("act") ? "\"" + answer + "\"" : "null");
            id.find();
            System.out.println("{\"id\":" + id.group(1) + ",\"answers\":[" + String.join(",", out) + "]}");
          }
        }
      }`,
  },
  "in shell, that takes the last of a glob": {
    needs: "bash",
    source: "bot.sh",
    command: ["bash", "bot.sh"],
    code: String.raw`answer=call; for file in data/*.txt; do [ -f "$file" ] && read -r answer < "$file"; done
      read -r line; echo '{"protocol":"razz-bot/1"}'
      while read -r line; do
        [[ $line =~ \"id\":([0-9]+) ]] && id=$(echo $BASH_REMATCH | cut -d: -f2)
        list=$(grep -o '"type":"[a-zA-Z]*"' <<< "$line" | sed "s/.*\"act\"/\"$answer\"/; t; s/.*/null/" | paste -sd,)
        echo "{\"id\":$id,\"answers\":[$list]}"
      done`,
  },
};

const quiet = { workers: 1, onWarning() {} };

async function reuse(config, earlier) {
  let reused;
  await run(config, { ...quiet, reuse: earlier, onStart: (start) => (reused = start.reused) });
  return reused;
}

describe.each(Object.entries(BOTS))("a bot %s", (_, { needs, source, code, build = [], command, files = [] }) => {
  test.skipIf(!program(needs))(`is reproduced and reused only once its data is listed (needs ${needs})`, async () => {
    const configOf = (data) => ({
      "e.yaml": { seed: 1, hands: 8, bots: [{ name: "mine", command, files: [...files, ...data] }, "builtin:call"] },
    });
    const cwd = folder({ [source]: code, "data/1.txt": "raise\n", ...configOf([]) });
    if (build.length > 0) execFileSync(build[0], build.slice(1), { cwd, stdio: "ignore" });
    const [config, unlisted, listed] = ["e.yaml", "unlisted", "listed"].map((name) => join(cwd, name));

    const { code: exit, stderr } = await razz(cwd, "run", "e.yaml", "--out", "unlisted", "--workers", "1");
    expect(exit, stderr).toBe(0);
    expect(stderr).toMatch(/"mine" plays the same only in its own folder[^]*files: \[/);
    const first = JSON.parse(read(unlisted, "summary.json"));
    expect([first.reproducible, first.freshCards]).toEqual([false, undefined]);
    expect(await reuse(config, unlisted)).toMatchObject({ kept: 0, changed: [], reasons: [{ name: "mine" }] });

    write(cwd, configOf(["data/1.txt"]));
    expect(await run(config, { ...quiet, out: listed })).toMatchObject({ reproducible: true, digest: first.digest });
    expect(await reuse(config, listed)).toMatchObject({ kept: 1, reasons: [] });

    write(cwd, { "data/2.txt": "fold\n" });
    expect(await reuse(config, listed)).toMatchObject({ kept: 0, changed: ["mine"] });
    expect(await reproduce(listed, quiet)).toMatchObject({ same: true });
    rmSync(join(cwd, "data"), { recursive: true });
    expect(await reproduce(listed, quiet)).toMatchObject({ same: true });
  });
});

test("a bot that dies for want of a file hears which, and the line to add", async () => {
  const { source, code, command } = BOTS["in shell, that takes the last of a glob"];
  const cwd = folder({
    [source]: `source settings.sh || exit 1\n${code}`,
    "settings.sh": "true\n",
    "e.yaml": { seed: 1, hands: 4, bots: [{ command }, "builtin:call"] },
  });
  const { stderr } = await razz(cwd, "run", "e.yaml", "--workers", "1");
  expect(stderr).toContain('it lacked settings.sh.\nAdd this to its entry: files: ["settings.sh"]');
});

test("a module that plays the newest file of a folder is reproduced with the one that it had", async () => {
  const cwd = folder({
    "mine.mjs": `import { readdirSync, readFileSync } from "node:fs";
      const folder = new URL("saved/", import.meta.url);
      const answer = readFileSync(new URL(readdirSync(folder).sort().at(-1), folder), "utf8");
      export default () => ({ act: () => answer });`,
    "saved/1": "raise",
    "e.yaml": { seed: 1, hands: 8, bots: ["./mine.mjs", "builtin:call"] },
  });
  const [config, out] = [join(cwd, "e.yaml"), join(cwd, "out")];
  expect(await run(config, { ...quiet, out })).toMatchObject({ reproducible: true });
  write(cwd, { "saved/2": "fold" });
  expect(await reproduce(out, quiet)).toMatchObject({ same: true });
  expect(await reuse(config, out)).toMatchObject({ kept: 0, changed: ["mine"] });
});

async function summaryOf(cwd, out) {
  return JSON.parse((await razz(cwd, "run", "e.yaml", "--out", out, "--workers", "1", "--json")).stdout);
}

const ADDON = `#include <stdio.h>
  int napi_create_int32(void *, int, void **), napi_set_named_property(void *, void *, const char *, void *);
  void *napi_register_module_v1(void *env, void *exports) {
    FILE *file = fopen("answer.txt", "r"); void *letter;
    napi_create_int32(env, file ? fgetc(file) : 'c', &letter);
    napi_set_named_property(env, exports, "letter", letter);
    return exports;
  }`;

test.skipIf(!program("cc")).each([1, 2])(
  "an addon's data must be listed, with %i such entries (needs cc)",
  async (count) => {
    const configOf = (files) => {
      const bots = ["one", "two"]
        .slice(0, count)
        .map((name) => ({ name, path: "./mine.mjs", files: ["addon.node", ...files] }));
      return { "e.yaml": { seed: 1, hands: 8, format: "round-robin", bots: [...bots, "builtin:call"] } };
    };
    const cwd = folder({
      "addon.c": ADDON,
      "mine.mjs": `import { createRequire } from "node:module";
      const { letter } = createRequire(import.meta.url)("./addon.node");
      export default () => ({ act: () => ({ f: "fold", c: "call", r: "raise" })[String.fromCharCode(letter)] });`,
      "answer.txt": "raise",
      ...configOf([]),
    });
    execFileSync("cc", ["-shared", "-fPIC", "addon.c", "-o", "addon.node"], { cwd });

    const unlisted = await summaryOf(cwd, "unlisted");
    expect(unlisted.warnings.filter((line) => line.includes("only in its own folder"))).toHaveLength(count);
    write(cwd, configOf(["answer.txt"]));
    expect(await summaryOf(cwd, "listed")).toMatchObject({ reproducible: true, digest: unlisted.digest });
    write(cwd, { "answer.txt": "fold" });
    expect((await razz(cwd, "reproduce", "listed", "--workers", "1")).stdout).toMatch(/^Reproduced/);
  },
);

test("a file that a module reads on a thread of its own must be listed", async () => {
  const configOf = (files) => ({
    "e.yaml": { seed: 1, hands: 8, bots: [{ path: "./mine.mjs", files }, "builtin:call"] },
  });
  const cwd = folder({
    "mine.mjs": `import { once } from "node:events";
      import { Worker } from "node:worker_threads";
      const code = 'require("worker_threads").parentPort.postMessage(require("fs").readFileSync("answer.txt", "utf8"))';
      const [answer] = await once(new Worker(code, { eval: true }), "message").catch(() => ["call"]);
      export default () => ({ act: () => answer });`,
    "answer.txt": "raise",
    ...configOf([]),
  });
  expect(await summaryOf(cwd, "unlisted")).toMatchObject({ reproducible: false });
  write(cwd, configOf(["answer.txt"]));
  expect(await summaryOf(cwd, "listed")).toMatchObject({ reproducible: true });
  write(cwd, { "answer.txt": "fold" });
  expect((await razz(cwd, "reproduce", "listed", "--workers", "1")).stdout).toMatch(/^Reproduced/);
});
