import { join } from "node:path";
import type { Feature } from "../core/ports/feature.ts";
import { createRecipes } from "../features/automation/recipes/index.ts";
import { ruleBookOf } from "./automation.ts";
import type { Core } from "./core.ts";

export const settings = {};

export function wire(core: Core): Feature[] {
  const { people, home, projects } = core;
  return [
    createRecipes({
      people,
      folder: join(home.program, "dist/recipes"),
      book: ruleBookOf(core),
      directoryOf: async (name) => projects.list.requireDirectory(name),
      runNow: (name) =>
        core.request("tools.call", { name: "rule", input: { action: "run", name } }),
    }),
  ];
}
