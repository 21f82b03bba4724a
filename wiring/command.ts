// The `spotter` that agents and rules' commands find on their PATH.
import { delimiter, dirname, join } from "node:path";
import { writeLauncher } from "../cli/supervisor/node-path.ts";
import type { Home } from "../core/ports/home.ts";
import type { Log } from "../core/ports/log.ts";
import type { RunnerNeeds } from "../features/runs/runner/index.ts";

/** It stays in one place across releases, for the services that a run leaves behind. */
export function installCommand(home: Home, path: string | undefined, log: Log): RunnerNeeds["cli"] {
  const args = [join(home.program, "bin", "spotter.js")];
  const folder = join(home.root, "bin");
  const launcher = join(folder, "spotter");
  try {
    writeLauncher(launcher, args);
  } catch (error) {
    log.warn("The spotter command for agents is out of date", { error });
  }
  // After an upgrade of Node, the inherited PATH may name only the folder that is gone.
  const usual = path ?? "/usr/local/bin:/usr/bin:/bin";
  const PATH = [folder, usual, dirname(process.execPath)].join(delimiter);
  return {
    get command() {
      return process.execPath;
    },
    args,
    env: { SPOTTER_HOME: home.root, PATH },
  };
}
