import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // A generous guard against hangs. No test is about speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    // The product's own build is loaded as Node loads it, not through Vite's transform.
    server: { deps: { external: [/\/dist\//] } },
  },
});
