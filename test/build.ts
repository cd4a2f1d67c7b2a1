// Runs once before the tests, and before each rerun in watch mode, so that none meets a stale build.
import { execSync } from "node:child_process";
import type { TestProject } from "vitest/node";

export default function setup(project: TestProject): void {
  const build = () => void execSync("npm run --silent build", { stdio: ["ignore", 2, 2] });
  build();
  project.onTestsRerun(build);
}
