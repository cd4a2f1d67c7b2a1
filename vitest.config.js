import { defineConfig } from "vitest/config";

/** They play at the length that the docs give, so they have a script of their own: `npm run test:docs`. */
const EXAMPLES = "test/docs/{examples,pages}.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === "docs" ? [EXAMPLES] : ["test/**/*.test.ts", `!${EXAMPLES}`],
    // A generous guard against hangs. No test is about speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
    // The product's own build is loaded as Node loads it, not through Vite's transform.
    server: { deps: { external: [/\/dist\//] } },
  },
}));
