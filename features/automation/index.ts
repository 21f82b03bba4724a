// Automation: the rules, which say which events start which work and where its result goes, and the
// recipes, which are ready rules.
import type { Base } from "../../core/domain/index.ts";
import type { Language, Permissions } from "../../core/kernel/index.ts";
import type { Route } from "../../core/ports/route.ts";
import type { Schedule } from "../../core/ports/trigger.ts";
import type { Chat } from "../chat/index.ts";
import type { Memory } from "../memory/index.ts";
import type { Projects } from "../projects/index.ts";
import type { Runs } from "../runs/index.ts";
import { addDeskPermissions } from "./desk/index.ts";
import { addRecipes } from "./recipes/actions.ts";
import { addCommands } from "./rules/commands.ts";
import type { Concern } from "./rules/enforcer.ts";
import type { RulesFile } from "./rules/parse.ts";
import { type Adapters, createParts } from "./rules/parts.ts";
import { register } from "./rules/register.ts";
import { addRequests } from "./rules/requests.ts";
import { settings } from "./rules/settings.ts";
import { addTools } from "./rules/tools.ts";

export type { RuleSummary } from "./rules/controls.ts";
export { parseRules } from "./rules/parse.ts";
export { settings };

export interface Automation {
  /** `POST /hooks/NAME`. */
  route: Route;
  /** What is in force of rules.json. */
  rules(): RulesFile;
  /** Adds a built-in rule. Call it before the gateway starts. */
  addSchedule(schedule: Schedule): void;
  /** What about the rules needs the owner, as lines of Markdown. */
  concerns(language: Language): Concern[];
}

interface Below {
  runs: Pick<Runs, "hooks" | "runner">;
  chat: Pick<Chat, "hooks">;
  memory: Pick<Memory, "schedules">;
  projects: Pick<Projects, "list">;
}

export function createAutomation(
  base: Base,
  { runs, chat, memory, projects: { list } }: Below,
  given: Adapters & { permissions: Permissions },
): Automation {
  const parts = createParts({
    ...base,
    ...given,
    runner: runs.runner,
    schedules: [...memory.schedules],
    heartbeatMs: base.settings(settings).SPOTTER_HEARTBEAT,
    directoryOf: (project) => list.directoryOf(project),
    isProject: (project) => list.isProject(project),
  });
  addCommands(parts);
  addTools(parts);
  addRequests(parts);
  addDeskPermissions(base);
  addRecipes(parts, (project) => list.requireDirectory(project));
  register(parts, runs.hooks, chat.hooks);
  return {
    route: parts.webhooks.route,
    rules: () => parts.store.current,
    addSchedule: (schedule) => void parts.schedules.push(schedule),
    concerns: (language) => parts.enforcer.concerns(language),
  };
}
