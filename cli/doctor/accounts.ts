// The checks that need an account: the agent's sign-in and each chat service's credentials.
import { agentPlugins } from "../../adapters/agents/registry.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import type { Language } from "../../core/kernel/index.ts";
import type { Agent } from "../../core/ports/agent.ts";
import type { ChannelPlugin, CheckOptions } from "../../core/ports/channel.ts";
import type { Check } from "../../core/ports/check.ts";
import { NO_LOG, reasonOf } from "../../core/ports/log.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { allSettings } from "../settings.ts";

const SANDBOX = {
  en: {
    works: "Commands that can be taken back run in it, with no approval.",
    asks: "Until then, each command that writes needs your approval.",
  },
  zh: {
    works: "可撤销的命令在沙箱中运行，无需批准。",
    asks: "在此之前，每条会写入的命令都需要你批准。",
  },
};
const BARE_PATH = "/usr/bin:/bin";

const secretNames = (): string[] =>
  Object.keys(allSettings).filter((it) => allSettings[it]?.secret);

/** Nothing for a profile or a plugin's agent, which only the gateway can resolve. */
export function openAgent(environment: Environment): Promise<Agent> | undefined {
  const name = environment.SPOTTER_AGENT?.trim() || "claude";
  const hidden = Object.fromEntries(secretNames().map((it) => [it, undefined]));
  return agentPlugins.find((it) => it.name === name)?.open({ ...environment, ...hidden }, NO_LOG);
}

export async function checkAgent(environment: Environment, language?: Language): Promise<Check> {
  const name = "Agent";
  const health = await (await openAgent(environment))?.inspect(undefined, language);
  if (!health) {
    const detail = `SPOTTER_AGENT is ${environment.SPOTTER_AGENT}, which is not built in.`;
    return { name, state: "warning", detail, fix: "`spotter agents` checks profiles and plugins." };
  }
  const { ready, detail, fix } = health;
  return { name, state: ready ? (fix ? "warning" : "ok") : "failed", detail, fix };
}

/** Says nothing where no command would run in the agent's sandbox anyway. */
export async function checkSandbox(
  environment: Environment,
  language: Language = "en",
): Promise<Check[]> {
  const agent = await openAgent(environment);
  if (!agent?.sandboxObstacle || environment.SPOTTER_PERMISSIONS === "full") return [];
  const obstacle = await agent.sandboxObstacle(language);
  const { works, asks } = SANDBOX[language];
  const name = "Sandbox";
  if (!obstacle) return [{ name, state: "ok", detail: works }];
  return [{ name, state: "warning", detail: `${obstacle.detail} ${asks}`, fix: obstacle.fix }];
}

/** A service manager gives neither the shell's PATH nor its variables. */
export async function checkBarePath(
  fromFiles: Environment,
  { HOME, USER }: Environment,
): Promise<Check[]> {
  const name = "Bare PATH";
  const { state, detail } = await checkAgent({ PATH: BARE_PATH, HOME, USER, ...fromFiles });
  if (state !== "failed")
    return [{ name, state: "ok", detail: "The agent also works without your shell." }];
  const fix = "Put its path (SPOTTER_CLAUDE_BIN) and any variable that it signs in with into .env.";
  return [{ name, state: "warning", detail: `Without your shell's variables: ${detail}`, fix }];
}

/** The first check is of the credentials. */
export async function checkChannel(
  plugin: ChannelPlugin,
  environment: Environment,
  options?: CheckOptions,
): Promise<Check[]> {
  const { mask, add } = createMask();
  for (const name of secretNames()) add(environment[name] ?? "");
  const checks = await plugin
    .open(environment, NO_LOG)
    .then((channel) => channel.check?.(options) ?? [])
    .catch((error): Check[] => [{ name: plugin.name, state: "failed", detail: reasonOf(error) }]);
  return checks.map((check) => ({ ...check, detail: mask(check.detail) }));
}
