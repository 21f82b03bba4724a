// Whether the next gateway could still be reached on `.env` as it is now. A value can be well formed
// and wrong, and whoever asks from a chat has no terminal at which to take it back.
import { channelPlugins } from "../../adapters/channels/registry.ts";
import { createHome, loadEnvironment, locateHome } from "../../adapters/home/index.ts";
import { reasonFrom } from "../../ports/reason.ts";
import type { Environment } from "../../ports/settings.ts";
import { validateSettings } from "../../wiring/settings.ts";
import { checkAgent, checkChannel } from "./accounts.ts";

/** `channel` is where the person is, and `owner` is first on its allow-list so far. */
export async function faultsOfEdit(
  processEnv: Environment,
  channel: string,
  owner?: string,
): Promise<string[]> {
  const home = locateHome(processEnv);
  const { environment, problems } = loadEnvironment(home, processEnv);
  try {
    createHome(home);
    await validateSettings(environment);
  } catch (error) {
    problems.push(reasonFrom(error));
  }
  if (problems.length > 0) return problems.map(({ reason }) => reason);

  const app = channelPlugins.find(({ name }) => name === channel);
  if (app && !app.isConfigured(environment)) return [`It has no credentials for ${channel}.`];
  if (owner && app?.allowedUsers(environment)[0] !== owner) {
    return [`The owner, ${owner}, is no longer first on the allow-list of ${channel}.`];
  }
  const [agent, [credentials] = []] = await Promise.all([
    checkAgent(environment),
    app && checkChannel(app, environment),
  ]);
  return [agent, credentials].flatMap((it) => (it?.state === "failed" ? it.detail : []));
}
