// Projects: the directories that work is done in, with their checkpoints, services, background
// tasks and code deliveries.

import { homedir } from "node:os";
import { join } from "node:path";
import type { Base } from "../../core/domain/index.ts";
import type { Language, Permissions } from "../../core/kernel/index.ts";
import type { Reader } from "../../core/ports/audience.ts";
import type { CapturePage } from "../../core/ports/browser.ts";
import type { Restorable } from "../../core/ports/restorable.ts";
import type { Chat, Failure } from "../chat/index.ts";
import type { Runs } from "../runs/index.ts";
import { addCheckpoints } from "./checkpoints/index.ts";
import { settings as checkpointSettings } from "./checkpoints/settings.ts";
import { addDelivery } from "./delivery/index.ts";
import { Pipeline } from "./delivery/pipeline.ts";
import { failuresOf } from "./failures.ts";
import { addProjectList } from "./list/index.ts";
import { ProjectList } from "./list/list.ts";
import { addPreview } from "./preview/index.ts";
import { addServices } from "./services/index.ts";
import type { ServiceState } from "./services/service.ts";
import { addTasks } from "./tasks/index.ts";
import { settings as taskSettings } from "./tasks/settings.ts";

export type { DeliverySummary } from "./delivery/index.ts";
export { ProjectList, SELF } from "./list/list.ts";
export { makefilesIn } from "./services/targets.ts";
export { originOf } from "./steps/origin.ts";
export { abandonWorkflows } from "./steps/workflow.ts";
export type { TaskSummary } from "./tasks/index.ts";

/** By their headings in the manual. */
export const settingGroups = { projects: checkpointSettings, tasks: taskSettings };
const settings = { ...checkpointSettings, ...taskSettings };

export interface Projects {
  list: ProjectList;
  /** What checkpoints can take back. */
  restorable: Restorable;
  /** Looks at every service, for at most a few seconds. */
  services(): Promise<ServiceState[]>;
  /** The tasks and deliveries that have failed since then, and that the reader may see. */
  failures(reader: Reader & { language: Language }, since: number): Failure[];
}

export interface ProjectsOptions {
  /** Makes the checkout of `self`, which an install from a package lacks until it is needed. */
  checkout(): Promise<unknown>;
  capturePage: CapturePage;
  /** For owners' runs. */
  permissions: Permissions;
}

export function createProjects(
  base: Base,
  { runs, chat }: { runs: Runs; chat: Chat },
  options: ProjectsOptions,
): Projects {
  const { home } = base;
  const values = base.settings(settings);
  const list = new ProjectList(base.kernel, home);
  const restorable = addCheckpoints(base, runs, chat, {
    folder: join(home.state, "checkpoints"),
    userHome: base.childEnvironment.HOME || homedir(),
    hidden: [home.state, home.releases, home.envFile],
    mostFiles: values.SPOTTER_CHECKPOINT_FILES,
    mostBytes: values.SPOTTER_CHECKPOINT_MB * 1e6,
  });
  addProjectList(base, { runs, chat, list }, options.checkout);
  chat.hooks.projects.add("projects", () => list.all());
  chat.hooks.projectAt.add("projects", (directory, { language }) => list.at(directory, language));
  const services = addServices(base, runs, list);
  addPreview(base, { runs, chat, services, capturePage: options.capturePage });
  const pipeline = new Pipeline(base, runs, options.permissions);
  addDelivery(base, runs, list, pipeline);
  const tasks = addTasks(base, { runs, chat, list }, pipeline);
  return {
    list,
    restorable,
    services,
    failures: (reader, since) => failuresOf(tasks, pipeline, reader, since),
  };
}
