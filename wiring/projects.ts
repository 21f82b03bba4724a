import { homedir } from "node:os";
import { join } from "node:path";
import { expandPath } from "../adapters/host/home/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { createCheckpoints, settings } from "../features/projects/checkpoints/index.ts";
import { createProjects, ProjectList } from "../features/projects/list/index.ts";
import { createServices } from "../features/projects/services/index.ts";
import type { Core } from "./core.ts";

export { settings };

export function wire(core: Core): Feature[] {
  const { home, kernel, conversations, runner, places, mask, log } = core;
  const { workspace } = home;
  const environment = core.childEnvironment;
  const book = new ProjectList(kernel, home);
  const locate = (path: string): string => expandPath(path, environment, workspace);
  const projects = () => book.all();
  const checkout = () => core.request("self.source");
  const values = readSettings(settings, core.environment);
  return [
    createCheckpoints({
      ...{ kernel, conversations, runner, mask, log, workspace },
      folder: join(home.state, "checkpoints"),
      userHome: environment.HOME || homedir(),
      hidden: [home.state, home.releases, home.envFile],
      mostFiles: values.SPOTTER_CHECKPOINT_FILES,
      mostBytes: values.SPOTTER_CHECKPOINT_MB * 1e6,
    }),
    createProjects({ kernel, conversations, book, workspace, locate, checkout }),
    createServices({ kernel, runner, places, workspace, projects, environment, mask }),
  ];
}
