import { join } from "node:path";
import { triggers } from "../adapters/triggers/registry.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { runCheck } from "../features/skills/check/index.ts";
import { createEvolve, settings as evolveSettings } from "../features/skills/evolve/index.ts";
import { createSkills } from "../features/skills/library/index.ts";
import { createWorkshop, settings as workshopSettings } from "../features/skills/workshop/index.ts";
import type { Core } from "./core.ts";

export const settings = { ...workshopSettings, ...evolveSettings };

export function wire(core: Core): Feature[] {
  const { home, kernel, runner, people, conversations, timezone, mask } = core;
  const { SPOTTER_WORKSHOP, SPOTTER_SELF_CHECK } = readSettings(settings, core.environment);
  const { workspace } = core.memory;
  const { repository, hooks } = core.changes;
  const shared = { kernel, runner, people, workspace, repository, timezone, mask };
  const skills = createSkills(shared);
  const workshop = createWorkshop({
    ...shared,
    state: join(home.state, "workshop"),
    mode: SPOTTER_WORKSHOP,
  });
  const evolve = createEvolve({
    ...shared,
    conversations,
    skills,
    shipped: join(home.program, "skills"),
    state: join(home.state, "evolve"),
    time: SPOTTER_SELF_CHECK,
    check: (language) =>
      runCheck({
        ...shared,
        managed: workspace.managed(),
        rulesFile: home.rulesFile,
        triggers,
        environment: core.childEnvironment,
        now: kernel.now(),
        language,
      }),
  });
  hooks.reverted.add("workshop", ({ files }) => workshop.trust(files));
  return [skills.feature, workshop.feature, evolve];
}
