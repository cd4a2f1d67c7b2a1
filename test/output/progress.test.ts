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

test("the leaders so far follow the progress, as many as fit, and a ranking that blocks the timer is still shown", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());
  const bots = [
    { name: "first", mean: 12.345, margin: 1 },
    { name: "second", mean: -3, margin: null },
    { name: "long".repeat(100), mean: -9, margin: 1 },
  ];
  const progress = { hands: 100, share: 1, workers: 1, standings: { measure: "bb100", bots } };
  const meter = new ProgressMeter();
  meter.onProgress({ ...progress, ranked: 0 });
  vi.advanceTimersByTime(2000);
  meter.onProgress({ ...progress, ranked: 0.25 });
  meter.stop();
  expect(write.mock.calls.join("")).toBe(
    "ranking the entries, 25%\n  bb100 so far: first +12.35 ±1.00, second -3.00\n",
  );
});
