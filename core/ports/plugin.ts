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

export interface PluginState {
  /** As the setting names it. */
  source: string;
  file?: string;
  /** The agents that it added. */
  agents: string[];
  problem?: string;
}

export interface Crash {
  at: number;
  cause: string;
  /** The stack names the plugin. Otherwise it names no code of Spotter's either. */
  isCertain: boolean;
  isRepeat: boolean;
  isTold?: boolean;
}

export interface PluginCrashes {
  record(source: string, cause: string, isCertain: boolean): void;
  /** The plugin's crash that the owner has not heard of. */
  untold(source: string): Crash | undefined;
}
