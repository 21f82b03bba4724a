// Console: looking into Spotter, by the web page, the CLI, `/status`, `/why` and the metrics.
import type { Base } from "../../core/domain/index.ts";
import type { Route } from "../../core/ports/route.ts";
import type { Chat } from "../chat/index.ts";
import type { Runs } from "../runs/index.ts";
import { addCli } from "./commands.ts";
import { addStatus } from "./status/index.ts";
import { healthRoutes } from "./status/metrics.ts";
import { addSite } from "./web/index.ts";
import type { SiteOptions } from "./web/site.ts";
import { addWhy } from "./why/index.ts";
import { addRunViews } from "./why/runs.ts";

export type { CommandDescription, CommandOutput } from "./commands.ts";
export { settings } from "./web/index.ts";

export interface Console {
  routes: Route[];
}

export function createConsole(
  base: Base,
  { runs, chat }: { runs: Runs; chat: Chat },
  options: Omit<SiteOptions, "outerUrl">,
): Console {
  addStatus(base, runs, chat, options.port);
  addWhy(base);
  addRunViews(base, runs.hooks);
  addCli(base.actions);
  const health = healthRoutes(base.kernel, runs.quota, () => chat.channels.health());
  return { routes: [...health, addSite(base, options)] };
}
