import { join } from "node:path";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import { formatDay } from "../core/ports/wording.ts";
import { createKeeper, createMemory, openSearch } from "../features/memory/notes/index.ts";
import { createToday, type Service } from "../features/memory/today/index.ts";
import { createTodo } from "../features/memory/todo/index.ts";
import { openWorkspace, type Workspace } from "../features/memory/workspace/index.ts";
import { ruleBookOf } from "./automation.ts";
import type { Core } from "./core.ts";

export const settings = {};

const workspaces = new WeakMap<Core, Workspace>();

/** The gateway's one workspace, for whichever area asks first. */
export function workspaceOf(core: Core): Workspace {
  const { home, kernel, people, log } = core;
  const workspace = workspaces.get(core) ?? openWorkspace({ home, kernel, people, log });
  workspaces.set(core, workspace);
  return workspace;
}

export function wire(core: Core): Feature[] {
  const { home, kernel, runner, people, timezone, mask, log } = core;
  const workspace = workspaceOf(core);
  const { directory } = workspace;
  const withheld = join(home.state, "memory", "withheld.md");
  const keeper = createKeeper({ workspace, kernel, people, withheld, timezone, log });
  const search = openSearch(home, { open: openDatabase, runs: kernel.runs, timezone });
  const today = (): string => formatDay(kernel.now(), timezone);
  const services = async (): Promise<Service[]> =>
    core.base?.actions.find("socket", "services.list")
      ? ((await core.request("services.list")) as Service[])
      : [];
  return [
    workspace.feature,
    createMemory({
      ...{ workspace, kernel, runner, people, keeper, search, timezone, mask },
      state: home.state,
      restorable: () => core.features.find((it) => it.restorable)?.restorable,
      rules: () => ruleBookOf(core).current,
    }),
    createTodo({ workspace: directory, keeper, today, mask }),
    createToday({ workspace: directory, kernel, services, timezone, mask }),
  ];
}
