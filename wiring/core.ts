import type { Base } from "../core/domain/index.ts";
import type { Kernel, Language, Permissions } from "../core/kernel/index.ts";
import type { AgentPlugin } from "../core/ports/agent.ts";
import type { Channel, Health } from "../core/ports/channel.ts";
import type { Caller, Feature } from "../core/ports/feature.ts";
import type { Home } from "../core/ports/home.ts";
import type { Log } from "../core/ports/log.ts";
import type { Conversations, People } from "../core/ports/people.ts";
import type { Places } from "../core/ports/place.ts";
import type { Runner } from "../core/ports/runner.ts";
import type { Declarations, Environment } from "../core/ports/settings.ts";
import type { Automation } from "../features/automation/index.ts";
import type { Changes } from "../features/changes/index.ts";
import type { Chat } from "../features/chat/index.ts";
import type { Memory } from "../features/memory/index.ts";
import type { Projects } from "../features/projects/index.ts";
import type { Runs } from "../features/runs/index.ts";

/** The parts that the files in this folder pick from. No feature is handed the whole of it. */
export interface Core {
  base: Base;
  runs: Runs;
  chat: Chat;
  changes: Changes;
  memory: Memory;
  projects: Projects;
  automation: Automation;
  home: Home;
  /** Every setting, secrets included. */
  environment: Environment;
  /** The user's environment without Spotter's secrets, for the programs that it starts. */
  childEnvironment: Record<string, string>;
  timezone: string;
  /** Unset: each person's own. */
  language: Language | undefined;
  /** For owners' runs. */
  permissions: Permissions;
  port: number;
  log: Log;
  /** Hides known secrets, and text that looks like one. */
  mask(text: string): string;
  /** Makes `mask` hide this value too. */
  addSecret(value: string): void;
  /** Whether the text holds a known secret. What only looks like one does not count. */
  holdsSecret(text: string): boolean;
  kernel: Kernel;
  people: People;
  conversations: Conversations;
  runner: Runner;
  places: Places;
  addAgent(plugin: AgentPlugin): void;
  /** Starts it. Everyone on a `local` channel is the owner. */
  addChannel(channel: Channel, allowedUsers?: string[]): void;
  channel(name: string): Channel | undefined;
  health(): Record<string, Health>;
  /** Every feature. Complete by the time that their `start` is called. */
  features: readonly Feature[];
  /** Calls a feature's request as the owner in person. */
  request(name: string, input?: unknown, caller?: Partial<Caller>): Promise<unknown>;
  /** Stops cleanly, and exits with this code. */
  exit(code: number): Promise<never>;
}

/** What each other file in this folder exports. */
export interface Area {
  settings: Declarations;
  wire(core: Core): Feature[] | Promise<Feature[]>;
}
