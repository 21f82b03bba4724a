// A token can be well formed and wrong. So changed settings become the last good ones only once each
// chat that they touch has connected, and give way if a chat can be reached only with the old ones.
import { channelPlugins } from "../../adapters/channels/registry.ts";
import type { Settled } from "../../adapters/host/home/index.ts";
import type { ChannelPlugin } from "../../core/ports/channel.ts";
import { NO_LOG } from "../../core/ports/log.ts";
import { type Reason, reasonFrom, reasonIn } from "../../core/ports/reason.ts";
import type { Environment } from "../../core/ports/settings.ts";
import type { Channels } from "../../features/chat/index.ts";

const FIRST_LOOK_MS = 10_000;
const LONGEST_WAIT_MS = 600_000;

/** Why the service cannot be reached with these settings, if it cannot. */
async function faultOf(
  plugin: ChannelPlugin,
  environment: Environment,
): Promise<Reason | undefined> {
  try {
    if (!plugin.isConfigured(environment))
      return { reason: "It is not configured.", reasonZh: "它没有配置。" };
    // The old credentials are not masked, so what is done with them is not logged.
    const [credentials] = (await (await plugin.open(environment, NO_LOG)).check?.()) ?? [];
    return credentials?.state === "failed" ? { reason: credentials.detail } : undefined;
  } catch (error) {
    return reasonFrom(error);
  }
}

function touches(plugin: ChannelPlugin, now: Environment, before: Environment = {}): boolean {
  const isRead = (name: string): boolean => name in plugin.settings || /_PROXY$/i.test(name);
  return Object.keys({ ...now, ...before }).some((it) => isRead(it) && now[it] !== before[it]);
}

export function proveSettings(
  { environment, unproven }: Settled,
  channels: Channels,
  mask: (text: string) => string,
): void {
  if (!unproven) return;
  const { earlier, keep, reject } = unproven;
  const configured = channelPlugins.filter((it) => it.isConfigured(environment));
  const awaited = new Set(configured.filter((it) => touches(it, environment, earlier)));
  let isSettled = false;

  async function look(isLate: boolean): Promise<void> {
    const healthOf = ({ name }: ChannelPlugin) => channels.health()[name];
    for (const it of awaited) if (healthOf(it)?.state === "connected") awaited.delete(it);
    if (isSettled) return;
    isSettled = awaited.size === 0;
    if (isSettled) return keep();
    // Only a supervisor can bring the gateway back.
    if (!earlier || !process.send) return;
    for (const plugin of awaited) {
      const health = healthOf(plugin);
      const refusal = health?.state === "refused" ? health : undefined;
      if ((!refusal && !isLate) || (await faultOf(plugin, earlier))) continue;
      // Asked last, so that a network which has only just come up is not blamed on the settings.
      const fault = refusal ?? (await faultOf(plugin, environment));
      if (!fault || isSettled || !awaited.has(plugin)) continue;
      isSettled = true;
      const masked = { reason: mask(fault.reason), reasonZh: mask(reasonIn(fault, "zh")) };
      if (reject(masked)) process.send({ type: "restart" });
    }
  }

  function lookAfter(wait: number): void {
    const again = (): void => lookAfter(Math.min(wait * 2, LONGEST_WAIT_MS));
    if (!isSettled) setTimeout(() => look(true).then(again), wait).unref();
  }
  channels.watch(() => void look(false));
  void look(false);
  lookAfter(FIRST_LOOK_MS);
}
