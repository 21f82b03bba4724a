// Every subcommand. Each imports its heavy parts when it runs, so that `spotter status` is quick.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { addActions } from "./actions.ts";
import { register as agents } from "./commands/agents.ts";
import { register as automation } from "./commands/automation.ts";
import { register as webConsole } from "./commands/console.ts";
import { register as gateway } from "./commands/gateway.ts";
import { register as media } from "./commands/media.ts";
import { register as memory } from "./commands/memory.ts";
import { register as self } from "./commands/self.ts";
import { register as skills } from "./commands/skills.ts";
import { register as tasks } from "./commands/tasks.ts";
import { register as tools } from "./commands/tools.ts";
import { register as upkeep } from "./commands/upkeep.ts";
import type { Context } from "./context.ts";
import { described } from "./described.ts";

const GROUPS = {
  "Running it:": [self],
  "Using it:": [gateway, memory, skills, automation, tasks, media, webConsole],
  "Set-up and upkeep:": [upkeep],
  "Agents:": [agents, tools],
};

export function createProgram(context: Context): Command {
  const manifest = JSON.parse(readFileSync(join(context.home.program, "package.json"), "utf8"));
  const program = new Command("spotter")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help for usage.")
    .enablePositionalOptions()
    .exitOverride();
  for (const [heading, areas] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const register of areas) register(program, context);
  }
  addActions(program.commandsGroup("Using it:"), described, context);
  return program.commandsGroup("Help:").helpCommand(true);
}
