import { join } from "node:path";
import { triggers } from "../adapters/triggers/registry.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { createChanges, openRepository } from "../features/changes/index.ts";
import { openCorrections, openForgotten } from "../features/memory/notes/index.ts";
import { runCheck } from "../features/skills/check/index.ts";
import { createEvolve, settings as evolveSettings } from "../features/skills/evolve/index.ts";
import { createSkills } from "../features/skills/library/index.ts";
import { createWorkshop, settings as workshopSettings } from "../features/skills/workshop/index.ts";
import type { Core } from "./core.ts";
import { workspaceOf } from "./memory.ts";

export const settings = { ...workshopSettings, ...evolveSettings };

export function wire(core: Core): Feature[] {
  const { home, kernel, runner, people, conversations, timezone, mask } = core;
  const { SPOTTER_WORKSHOP, SPOTTER_SELF_CHECK } = readSettings(settings, core.environment);
  const workspace = workspaceOf(core);
  const repository = openRepository(workspace.directory);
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
  const { hide } = openForgotten(kernel, workspace.directory);
  const changes = createChanges({
    ...shared,
    mask: (text) => mask(hide(text)),
    reverted(commit) {
      workshop.trust(commit.files);
      return openCorrections(kernel, workspace.directory).followCommit(commit);
    },
  });
  return [skills.feature, workshop.feature, evolve, changes];
}
