import { setting } from "../../core/ports/settings.ts";

/** What all agents share. */
export const agentSettings = {
  SPOTTER_AGENT_PROXY: setting.proxy("The proxy through which agents reach their model."),
};

/** The variables that give an agent this proxy, or take the inherited one away. */
export function proxyVariables(proxy: string | undefined): Record<string, string | undefined> {
  if (proxy === undefined) return {};
  const value = proxy === "none" ? undefined : proxy;
  const chosen = { HTTPS_PROXY: value, https_proxy: value, HTTP_PROXY: value, http_proxy: value };
  return { ...chosen, ALL_PROXY: undefined, all_proxy: undefined };
}
