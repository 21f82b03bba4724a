import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";

/** An empty home and an empty checkout, removed after the test. */
export function scratchHome() {
  const folder = mkdtempSync(join(tmpdir(), "spotter-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const env = { HOME: folder, SPOTTER_SOURCE: join(folder, "source") };
  mkdirSync(env.SPOTTER_SOURCE);
  const home = locateHome(env);
  createHome(home);
  return { folder, env, home };
}
