// Whether the next gateway could still be reached on `.env` as it is now. A value can be well formed
// and wrong, and whoever asks from a chat has no terminal at which to take it back.

import { channelPlugins } from "../../adapters/channels/registry.ts";
import { createHome, loadEnvironment, locateHome } from "../../adapters/host/home/index.ts";
import type { Language } from "../../core/kernel/index.ts";
import { reasonFrom, reasonIn } from "../../core/ports/reason.ts";
import type { Environment } from "../../core/ports/settings.ts";
import type { Wording } from "../../core/ports/wording.ts";
import { validateSettings } from "../settings.ts";
import { checkAgent, checkChannel } from "./accounts.ts";

const en = {
  noCredentials: (channel: string) => `It has no credentials for ${channel}.`,
  ownerMoved: (owner: string, channel: string) =>
    `The owner, ${owner}, is no longer first on the allow-list of ${channel}.`,
};
const wording: Wording<typeof en> = {
  en,
  zh: {
    noCredentials: (channel) => `其中没有 ${channel} 的凭证。`,
    ownerMoved: (owner, channel) => `所有者 ${owner} 不再是 ${channel} 允许名单里的第一位。`,
  },
};

/** `channel` is where the person is, and `owner` is first on its allow-list so far. */
export async function faultsOfEdit(
  processEnv: Environment,
  channel: string,
  owner?: string,
  language: Language = "en",
): Promise<string[]> {
  const home = locateHome(processEnv);
  const { environment, problems } = loadEnvironment(home, processEnv);
  try {
    createHome(home);
    await validateSettings(environment);
  } catch (error) {
    problems.push(reasonFrom(error));
  }
  if (problems.length > 0) return problems.map((it) => reasonIn(it, language));

  const app = channelPlugins.find(({ name }) => name === channel);
  if (app && !app.isConfigured(environment)) return [wording[language].noCredentials(channel)];
  if (owner && app?.allowedUsers(environment)[0] !== owner) {
    return [wording[language].ownerMoved(owner, channel)];
  }
  const [agent, [credentials] = []] = await Promise.all([
    checkAgent(environment),
    app && checkChannel(app, environment),
  ]);
  return [agent, credentials].flatMap((it) => (it?.state === "failed" ? it.detail : []));
}
