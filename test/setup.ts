// Runs before each test file. Files share their process, so each leaves it as it found it.
import { afterAll, vi } from "vitest";
import { removeFolders } from "./razz.js";

// Extra certificates are read at every start of Node, and no test needs the machine's.
delete process.env.NODE_EXTRA_CA_CERTS;

afterAll(() => {
  vi.unstubAllEnvs();
  removeFolders();
});
