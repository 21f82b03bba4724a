// Skills: the library that agents load, the workshop in which a change to one is tried before it
// is live, and the daily self-check of the workspace with its repairs.
import type { Base } from "../../core/domain/index.ts";
import type { Language } from "../../core/kernel/index.ts";
import type { TriggerPlugin } from "../../core/ports/trigger.ts";
import type { Automation } from "../automation/index.ts";
import type { Changes } from "../changes/index.ts";
import type { Chat } from "../chat/index.ts";
import type { Memory } from "../memory/index.ts";
import type { Projects } from "../projects/index.ts";
import type { Runs } from "../runs/index.ts";
import { addEvolve } from "./evolve/index.ts";
import { settings as evolveSettings } from "./evolve/settings.ts";
import { addLibrary, type ListedSkill } from "./library/actions.ts";
import { addWorkshop } from "./workshop/index.ts";
import { settings as workshopSettings } from "./workshop/settings.ts";

export { checkWording, runCheck, WEIGHTS } from "./check/index.ts";
export type { Day } from "./evolve/report.ts";
export {
  type InstallOptions,
  installSkills,
  listSkills,
  type SkillFolders,
} from "./library/index.ts";

export const settings = { ...workshopSettings, ...evolveSettings };

export interface Skills {
  list(language: Language): Promise<ListedSkill[]>;
}

export function createSkills(
  base: Base,
  {
    runs,
    changes,
    chat,
    memory,
    projects,
    automation,
  }: {
    runs: Runs;
    changes: Changes;
    chat: Chat;
    memory: Memory;
    projects: Projects;
    automation: Automation;
  },
  { triggers }: { triggers: readonly TriggerPlugin[] },
): Skills {
  const { workspace, corrections } = memory;
  const { repository } = changes;
  const context = { ...base, runner: runs.runner, hooks: runs.hooks, workspace, repository };
  const list = addLibrary(context);
  addWorkshop(context, changes);
  addEvolve(
    { ...context, triggers, corrections, projects, always: runs.always, listSkills: list },
    chat.conversations,
    automation,
  );
  return { list };
}
