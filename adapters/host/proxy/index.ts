// Which proxy a connection takes. The answer comes from the settings that are passed in, never from
// the process's own environment, so that a `.env` file and a channel's own choice both count.
import type { Agent } from "node:http";
import { type Environment, SettingsError } from "../../../core/ports/settings.ts";

/**
 * `ownSetting` is a proxy's address, which always applies, or `none`. Without it the usual variables
 * decide, and this machine is reached directly unless NO_PROXY is set and leaves it out.
 */
export function proxyFor(
  url: string,
  ownSetting: string | undefined,
  environment: Environment,
): string | undefined {
  if (ownSetting) return ownSetting === "none" ? undefined : ownSetting;
  const read = (name: string): string | undefined =>
    environment[name.toLowerCase()]?.trim() || environment[name]?.trim() || undefined;
  const target = new URL(url);
  const secure = target.protocol === "https:" || target.protocol === "wss:";
  const proxy = read(secure ? "HTTPS_PROXY" : "HTTP_PROXY") ?? read("ALL_PROXY");
  const port = target.port || (secure ? "443" : "80");
  const exempt = (read("NO_PROXY") ?? "localhost,127.0.0.1,::1").toLowerCase().split(/[\s,]+/);
  if (!proxy || exempt.some((entry) => covers(entry, target.hostname, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** As curl reads NO_PROXY: a name covers its subdomains too. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*" || `[${entry}]` === host) return true;
  const name = entry.replace(/^\*?\./, "");
  return name !== "" && [host, `${host}:${port}`].some((it) => `.${it}`.endsWith(`.${name}`));
}

/** An agent that tunnels with CONNECT, for HTTP calls and WebSockets alike; none if direct. */
export async function proxyAgentFor(
  url: string,
  ownSetting: string | undefined,
  environment: Environment,
): Promise<Agent | undefined> {
  const proxy = proxyFor(url, ownSetting, environment);
  if (!proxy) return undefined;
  if (!/^https?:\/\//i.test(proxy) || !URL.canParse(proxy)) {
    // The address itself is left out: it may hold a password.
    throw new SettingsError(
      "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not an http:// address. " +
        "Use the proxy's HTTP port, or set the channel's own proxy setting to none.",
    );
  }
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}
