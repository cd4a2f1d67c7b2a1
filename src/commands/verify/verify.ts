import { InputError, Interrupted } from "../../base/errors.js";
import { phhFilesAt, readPhhFile } from "../../files/histories.js";
import { statOf } from "../../files/paths.js";
import { lineOfField, type PhhEntry } from "../../formats/phh-reader.js";
import { replayPhh } from "../../formats/referee.js";
import type { Progress } from "../../pool/play-options.js";

/** A hand that differs, cannot be judged or cannot be read; or a file that cannot be read. */
export interface Finding {
  readonly kind: "differ" | "unjudged" | "broken";
  readonly file: string;
  /** From 1, or `null` if it is about the whole file. */
  readonly line: number | null;
  /** The hand's `[header]`, or `null` in a file of one hand. */
  readonly hand: string | null;
  /** The place in `actions`, from 1, or `null` if no single action is at fault. */
  readonly action: number | null;
  readonly message: string;
}

/** What {@link verify} found, in hands. */
export interface Verification {
  readonly agree: number;
  readonly differ: number;
  /** Hands that neither agree nor differ: they stop early, say, or an unseen card decides them. */
  readonly unjudged: number;
  /** Hands of other games. */
  readonly skipped: number;
  /** Hands that cannot be read, and files that cannot be read or hold no hand. */
  readonly broken: number;
  /** Of the hands that agree, those that have neither finishing stacks nor winnings to check. */
  readonly withoutStacks: number;
  /** Of the hands that agree, those whose winners got less than the pots held, which is taken for rake. */
  readonly raked: number;
  /** How many files were read. */
  readonly files: number;
  /** The first findings of each kind, in the order of the files. */
  readonly findings: readonly Finding[];
}

/** How much {@link verify} keeps, and how it is stopped. */
export interface VerifyOptions {
  /** How many findings of each kind to keep; 100 by default. The counts are always complete. */
  readonly maxFindings?: number | undefined;
  /** Stops the work, and rejects with an `AbortError`. */
  readonly signal?: AbortSignal | undefined;
  /** Its `share` is of the files' bytes, and stays 0 for a pipe. */
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

/**
 * Replays PHH hand histories through the engine. A path is a file, a folder to search, or `-` for standard input.
 * What is missing or broken is counted and does not stop the rest.
 */
export async function verify(paths: string | readonly string[], options: VerifyOptions = {}): Promise<Verification> {
  const { maxFindings = 100, signal, onProgress } = options;
  const counts = { agree: 0, differ: 0, unjudged: 0, skipped: 0, broken: 0, withoutStacks: 0, raked: 0, files: 0 };
  const findings: Finding[] = [];
  const note = (finding: Finding): void => {
    if (counts[finding.kind]++ < maxFindings) findings.push(finding);
  };
  const noteFile = (file: string, message: string): void =>
    note({ kind: "broken", file, line: null, hand: null, action: null, message });

  const judge = (file: string, entry: PhhEntry): void => {
    const { name: hand, line } = entry;
    if (entry.kind === "otherGame") counts.skipped++;
    else if (entry.kind === "broken") note({ kind: "broken", file, line, hand, action: null, message: entry.problem });
    else {
      const { verdict } = replayPhh(entry.hand);
      if (verdict.kind === "agree") {
        counts.agree++;
        if (entry.hand.finishingStacks === null && entry.hand.winnings === null) counts.withoutStacks++;
        if (verdict.raked) counts.raked++;
        return;
      }
      const { kind, field, index, reason: message } = verdict;
      const action = index === undefined ? null : index + 1;
      note({ kind, file, line: line + lineOfField(entry.text, field, index), hand, action, message });
    }
  };

  if (typeof paths !== "string" && paths.length === 0) throw new InputError("verify needs a file or a folder");
  const found = new Map([paths].flat().map((path) => [path, phhFilesAt(path)]));
  const allBytes = [...found.values()].flat().reduce((sum, file) => sum + (statOf(file)?.size ?? 0), 0);
  let [hands, bytes] = [0, 0];
  const onRead = (more: number): void =>
    onProgress?.({ hands, share: allBytes && Math.min(1, (bytes += more) / allBytes), workers: 1 });
  for (const [path, files] of found) {
    if (files.length === 0) noteFile(path, "this folder holds no .phh or .phhs file");
    for (const file of files) {
      const before = hands;
      try {
        for await (const entry of readPhhFile(file, onRead)) {
          if (signal?.aborted) throw new Interrupted();
          judge(file, entry);
          hands++;
        }
        counts.files++;
        if (hands === before) noteFile(file, "it holds no hand. A PHH hand has a variant and a list of actions");
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        noteFile(file, error.message);
      }
    }
  }
  return { ...counts, findings };
}
