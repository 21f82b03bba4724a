// The `spotter` that agents and rules' commands find on their PATH.
import { delimiter, dirname, join } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import type { SpotterCommand } from "../../../core/ports/runner.ts";

/** It stays in one place across releases, for the services that a run leaves behind. */
export function installCommand(
  { home, childEnvironment, log }: Base,
  writeLauncher: (file: string, args: string[]) => void,
): SpotterCommand {
  const args = [join(home.program, "bin", "spotter.js")];
  const folder = join(home.root, "bin");
  const launcher = join(folder, "spotter");
  try {
    writeLauncher(launcher, args);
  } catch (error) {
    log.warn("The spotter command for agents is out of date", { error });
  }
  // After an upgrade of Node, the inherited PATH may name only the folder that is gone.
  const usual = childEnvironment.PATH ?? "/usr/local/bin:/usr/bin:/bin";
  const PATH = [folder, usual, dirname(process.execPath)].join(delimiter);
  return {
    get command() {
      return process.execPath;
    },
    args,
    env: { SPOTTER_HOME: home.root, PATH },
  };
}
