import * as agents from "./agents.ts";
import * as automation from "./automation.ts";
import * as awake from "./awake.ts";
import * as webConsole from "./console.ts";
import type { Area } from "./core.ts";
import * as media from "./media.ts";
import * as memory from "./memory.ts";
import * as projects from "./projects.ts";
import * as retention from "./retention.ts";
import * as self from "./self.ts";
import * as skills from "./skills.ts";
import * as tasks from "./tasks.ts";
import * as terminal from "./terminal.ts";

/** In the order in which their features start. Plugins load with the agents, before the rules. */
export const areas: Record<string, Area> = {
  terminal,
  agents,
  memory,
  projects,
  skills,
  automation,
  tasks,
  media,
  awake,
  retention,
  console: webConsole,
  self,
};
