import { defineConfig } from "vitest/config";

const MODES: Record<string, object> = {
  // What a restart runs before it lets a candidate in: seconds of work, with no agent and no build.
  quick: {
    include: [
      "tests/core/**/*.test.ts",
      "tests/adapters/{host/secrets,channels/markdown}/*.test.ts",
    ],
    globalSetup: [],
  },
  // Installs the last commit as users do, which needs the npm registry.
  install: { include: ["tests/install/*.install.ts"], globalSetup: [], testTimeout: 600_000 },
};

export default defineConfig(({ mode }) => ({
  test: {
    include: ["tests/**/*.test.ts"],
    globalSetup: ["tests/support/build.ts"],
    setupFiles: ["tests/support/seed.ts"],
    // Tests wait for outcomes, never for a time, so these only bound a failure.
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 60_000, interval: 25 } },
    maxWorkers: 4,
    ...MODES[mode],
  },
}));
