import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sleeper } from "../../../adapters/conformance/outcomes.ts";
import { REAP } from "../../../adapters/places/watchdog.ts";
import { claudeDesk } from "../../support/claude-desk.ts";
import { bash, script } from "../../support/model-server.ts";
import { installed } from "../../support/programs.ts";

/** No /proc, and a `ps` that shows no environment, as for macOS's own programs. */
const ON_MACOS = REAP.replaceAll("/proc/self/stat", "/none").replace("-axEww", "-axww");

test.runIf(installed("procps"))("an open call is found without its environment", async () => {
  const { start, home } = await claudeDesk();
  const call = sleeper();
  const turn = start({ allowed: ["Bash"] }).turn(script(bash(call.command)));
  await call.begun();
  const id = readdirSync(join(home, ".spotter/state/processes")).sort()[0];
  // As after a crash: the record names a program that is gone, so no parent leads to the call.
  const record = join(home, "record");
  execFileSync("sh", ["-c", `echo '1 never pwd -P >|' > "$0"`, record]);
  execFileSync("sh", ["-c", ON_MACOS, "reap", id, "", record]);
  expect(call.pids()).toEqual([]);
  await turn;
});
