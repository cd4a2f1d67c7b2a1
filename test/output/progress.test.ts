import { expect, onTestFinished, test, vi } from "vitest";
import { ProgressMeter } from "../../src/output/progress.js";

test("the time left is not inflated by the time that the bots took to load", () => {
  vi.useFakeTimers();
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const meter = new ProgressMeter();
  meter.onProgress({ hands: 0, share: 0, workers: 1 });
  vi.advanceTimersByTime(1500);
  for (let hands = 100; hands <= 500; hands += 100) {
    meter.onProgress({ hands, share: hands / 10_000, workers: 1 });
    vi.advanceTimersByTime(100);
  }
  meter.stop();
  expect(write.mock.calls.join("")).toContain("5%, 500 hands, 1k hands/s, 9.5s left, 1 worker");
});
