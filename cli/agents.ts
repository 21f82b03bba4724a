// `spotter agents`. A running gateway is asked, since its PATH and its plugins are what count.
import { existsSync, readFileSync } from "node:fs";
import { agentPlugins } from "../adapters/agents/registry.ts";
import { GatewayDown } from "../adapters/host/control/client.ts";
import { NO_LOG } from "../core/ports/log.ts";
import type { PluginState } from "../core/ports/plugin.ts";
import { describeProblems, parseRules } from "../features/automation/rules/parse.ts";
import { type Listing, listChoices } from "../features/runs/index.ts";
import type { Context } from "./context.ts";
import { table } from "./table.ts";

interface Found {
  agents: Listing[];
  brokenPlugins: PluginState[];
}

export async function listAgents(context: Context, options: { json?: boolean }): Promise<void> {
  const { request, show, paint } = context;
  const found = await request<Found>("agents.list").catch((error) =>
    error instanceof GatewayDown ? fromFiles(context) : Promise.reject(error),
  );
  const rows = found.agents.map(({ name, about, isDefault, ready, detail, fix }) => [
    `${isDefault ? "*" : " "} ${name}`,
    ready ? paint("green", "ready") : paint("red", "not ready"),
    `${about && `(${about}) `}${detail}${fix ? ` Run: ${fix}` : ""}`,
  ]);
  const broken = found.brokenPlugins.map(
    (it) => `Plugin ${it.source} is not in use. ${it.problem}`,
  );
  show(options, found, [table(rows), ...broken].join("\n"));
  const isDown = found.agents.some(({ isDefault, ready }) => isDefault && !ready);
  if (isDown || broken.length > 0) process.exitCode = 1;
}

async function fromFiles({ home, environment, warn }: Context): Promise<Found> {
  const text = existsSync(home.rulesFile) ? readFileSync(home.rulesFile) : "{}";
  const { profiles, problems } = parseRules(text);
  if (problems.length > 0) warn(describeProblems(problems));
  const names = agentPlugins.map(({ name }) => name);
  const agents = await listChoices({
    usual: environment.SPOTTER_AGENT?.trim() || "claude",
    names,
    profiles,
    agent: async (name) =>
      agentPlugins.find((it) => it.name === name)?.open(environment, NO_LOG) ??
      Promise.reject(`"${name}" is none of ${names.join(", ")}. Plugins load when Spotter runs.`),
  });
  return { agents, brokenPlugins: [] };
}
