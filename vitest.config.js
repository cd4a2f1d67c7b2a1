import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** The docs' examples, at the length that the docs give, and other tests that take long: `npm run test:slow`. */
const SLOW = [
  "test/docs/{examples,pages,search}.test.ts",
  "test/slow/**/*.test.ts",
  "test/bots/imported.test.ts",
  "test/commands/long-runs.test.ts",
  "test/play/{digests,unrepeatable}.test.ts",
  "test/pool/faults.test.ts",
  "test/pool/queue/{connecting,mishaps,workers}.test.ts",
  "test/tools/command.test.ts",
];

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "slow" ? SLOW : ["test/**/*.test.ts", ...SLOW.map((files) => `!${files}`)],
    // A generous guard against hangs. No test is about speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // One more than there are cores, since many tests spend their time waiting for a timeout or for Redis.
    maxWorkers: availableParallelism() + 1,
    // A process for each file would take longer to start, and to load the product, than most files take to run.
    isolate: false,
    globalSetup: ["test/build.ts"],
    setupFiles: ["test/setup.ts"],
    // The product's own build is loaded as Node loads it, not through Vite's transform.
    server: { deps: { external: [/(?<!\/tools)\/(build|dist)\//] } },
  },
}));
