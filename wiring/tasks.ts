import { statSync } from "node:fs";
import { join } from "node:path";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { resolvePath } from "../core/ports/trigger.ts";
import { createRecipes } from "../features/automation/recipes/index.ts";
import { createDelivery, Pipeline } from "../features/projects/delivery/index.ts";
import { ProjectList } from "../features/projects/list/index.ts";
import { createTasks, settings } from "../features/projects/tasks/index.ts";
import { ruleBookOf } from "./automation.ts";
import type { Core } from "./core.ts";

export { settings };

export function wire(core: Core): Feature[] {
  const { kernel, people, runner, places, home, permissions, mask, log } = core;
  const values = readSettings(settings, core.environment);
  const projects = new ProjectList(kernel, home);

  async function directoryOf(name: string | undefined, from = home.workspace): Promise<string> {
    if (name === undefined) return from;
    const directory = projects.get(name)?.directory ?? resolvePath(from, name);
    if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return directory;
    throw new Error(`"${name}" is no project, and there is no folder ${directory}.`);
  }

  const worktrees = join(home.root, "worktrees");
  const shared = { kernel, people, runner, log, worktrees, directoryOf };
  const pipeline = new Pipeline({ ...shared, permissions, mask });
  return [
    createDelivery({ ...shared, places, pipeline }),
    createTasks({
      ...shared,
      pipeline,
      tries: values.SPOTTER_TASK_TRIES,
      feedbackProject: values.SPOTTER_FEEDBACK_PROJECT ?? home.workspace,
      state: join(home.state, "tasks"),
    }),
    createRecipes({
      people,
      folder: join(home.program, "dist/recipes"),
      book: ruleBookOf(core),
      directoryOf,
      runNow: (name) =>
        core.request("tools.call", { name: "rule", input: { action: "run", name } }),
    }),
  ];
}
