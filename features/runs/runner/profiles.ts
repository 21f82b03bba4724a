// Turns what a piece of work asks for into the agent, rights and place that it gets.

import {
  isOutside,
  lesserPermissions,
  type Permissions,
  type Work,
} from "../../../core/kernel/index.ts";
import type { Agent, Profile } from "../../../core/ports/agent.ts";
import type { PlaceSetting } from "../../../core/ports/place.ts";
import type { Parts } from "./parts.ts";

type Sources = Pick<Parts, "hooks" | "settings" | "places" | "agents">;

export interface Setup {
  name: string;
  profile: Profile;
  workspace: string;
  directory: string;
  permissions: Permissions;
  mode?: Work["mode"];
  effort?: string;
}

export class Profiles {
  readonly #parts: Sources;
  readonly #workspace: string;

  constructor(parts: Sources, workspace: string) {
    this.#parts = parts;
    this.#workspace = workspace;
  }

  get(name: string): Profile {
    const defined = this.#parts.hooks.profiles.collect();
    return defined.findLast((profiles) => Object.hasOwn(profiles, name))?.[name] ?? { agent: name };
  }

  setup(
    work: Pick<Work, "profile" | "directory" | "permissions" | "trust" | "mode" | "effort">,
  ): Setup {
    const { settings } = this.#parts;
    const name = work.profile ?? settings.SPOTTER_AGENT;
    const profile = this.get(name);
    const workspace = profile.workspace ?? this.#workspace;
    const usual = isOutside(work.trust)
      ? "read"
      : (profile.permissions ?? settings.SPOTTER_PERMISSIONS);
    const ceiling = work.trust === "member" ? "ask" : "full";
    const wanted = lesserPermissions(work.permissions ?? usual, profile.permissions ?? "full");
    const permissions = lesserPermissions(wanted, ceiling);
    const setup = { name, profile, workspace, directory: work.directory ?? workspace, permissions };
    if (profile.agent !== "claude") return setup;
    // A classifier may allow anything, so it decides only where nothing limits the owner.
    const isUnlimited = work.trust === "owner" && (profile.permissions ?? "full") === "full";
    const hasMode = work.permissions === "ask" && permissions === "ask";
    const mode = hasMode && (work.mode === "plan" || isUnlimited) ? work.mode : undefined;
    return { ...setup, mode, effort: work.effort };
  }

  agent({ profile }: Setup): Promise<Agent> {
    return this.#parts.agents.open(profile.agent);
  }

  model(
    work: Pick<Work, "model" | "priority">,
    { name, profile }: Setup,
    agent?: Agent,
  ): string | undefined {
    const { SPOTTER_AGENT, SPOTTER_MODEL, SPOTTER_HOUSEKEEPING_MODEL } = this.#parts.settings;
    const isDefault = name === SPOTTER_AGENT;
    const cheap =
      (isDefault ? SPOTTER_HOUSEKEEPING_MODEL : undefined) ?? profile.model ?? agent?.cheapModel;
    const usual = profile.model ?? (isDefault ? SPOTTER_MODEL : undefined);
    return work.model ?? (work.priority === "housekeeping" ? cheap : undefined) ?? usual;
  }

  /** A command is the owner's own line, so it is confined only when its rule says so. */
  async place(
    work: Work,
    { profile, permissions }: Setup,
    hasSandbox = false,
  ): Promise<PlaceSetting> {
    const given = work.kind === "agent" ? profile.place : undefined;
    if (given && given.kind !== "local" && (!work.sandbox || given.kind === "sandbox"))
      return given;
    // In the agent's own sandbox, unlike ours, what the owner allows can leave it.
    const isScoped = hasSandbox && permissions === "read" && work.priority !== "housekeeping";
    const byDefault = work.kind === "agent" && isOutside(work.trust) && !isScoped;
    const confined = work.sandbox ?? (byDefault && (await this.#parts.places.sandboxAvailable()));
    return { kind: confined ? "sandbox" : "local" };
  }
}
