import type { z } from "zod";
import type { AgentPlugin } from "./agent.ts";
import type { ChannelPlugin } from "./channel.ts";
import type { setting } from "./settings.ts";
import type { TriggerPlugin } from "./trigger.ts";

export interface Additions {
  channels?: ChannelPlugin[];
  agents?: AgentPlugin[];
  triggers?: TriggerPlugin[];
}

/** Spotter's own copies, so that a plugin in a single file needs no package. */
export interface PluginKit {
  z: typeof z;
  setting: typeof setting;
}

/** The default export of a module that `SPOTTER_PLUGINS` names. */
export type Plugin = (kit: PluginKit) => Additions | Promise<Additions>;
