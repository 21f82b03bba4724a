// `"$NAME"` in rules.json stands for a setting, so that no secret is written there.
import type { Profile } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { isSecretName } from "../../../core/system/secrets.ts";
import { faultIn } from "./faults.ts";
import { destinationsOf } from "./rule.ts";
import type { RuleSpec } from "./schema.ts";

export interface SettingSource {
  get(name: string): string | undefined;
  /** Masks the value from now on, and keeps it out of the environment that programs inherit. */
  conceal(value: string): void;
}

const SECRET_FIELD = /secret|token|passw|key|url/i;

/** The settings by which a rule's trigger or destination proves itself, whatever they are called. */
export function credentialsOf(rule: RuleSpec): string[] {
  return [rule.on, ...destinationsOf(rule)]
    .flatMap((fields) => Object.entries(fields))
    .flatMap(([field, value]) => (isSecretName(field) && settingIn(value)) || []);
}

function settingIn(value: unknown): string | undefined {
  return typeof value === "string" ? /^\$([A-Za-z_]\w*)$/.exec(value)?.[1] : undefined;
}

/** Fills in an object's own values. Throws, naming the fix, for a setting that is not set. */
export function fillSettings<T extends object>(fields: T, settings: SettingSource): T {
  const filled = Object.entries(fields).map(([field, value]) => {
    const name = settingIn(value);
    if (!name) return [field, value];
    const found = settings.get(name);
    if (!found) {
      const reason = `${name} is not set. Add ${name}=... to .env, then send /rules reload.`;
      throw new WordedError({ reason, reasonZh: faultIn(reason, "zh") });
    }
    if (SECRET_FIELD.test(`${field} ${name}`)) settings.conceal(found);
    return [field, found];
  });
  return Object.fromEntries(filled) as T;
}

export interface SettledProfiles {
  profiles: Record<string, Profile>;
  problems: string[];
}

/** A profile whose setting is missing keeps the bare `$NAME`, and is named in `problems`. */
export function settleProfiles(
  written: Record<string, Profile>,
  settings: SettingSource,
  base: string,
): SettledProfiles {
  const problems: string[] = [];
  const filled = <T extends Pick<Profile, "env">>(it: T): T =>
    it.env ? { ...it, env: fillSettings(it.env, settings) } : it;
  const settled = Object.entries(written).map(([name, profile]) => {
    const workspace = profile.workspace && resolvePath(base, profile.workspace);
    try {
      const servers = Object.entries(profile.mcpServers ?? {}).map(([key, it]) => [
        key,
        filled(it),
      ]);
      const mcpServers = profile.mcpServers && Object.fromEntries(servers);
      return [name, { ...filled(profile), workspace, mcpServers }];
    } catch (error) {
      problems.push(`${name}: ${reasonOf(error)}`);
      return [name, { ...profile, workspace }];
    }
  });
  return { profiles: Object.fromEntries(settled), problems };
}
