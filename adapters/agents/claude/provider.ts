// Another provider has no `haiku`, which housekeeping and the CLI's own small jobs ask for. Unless
// the person has said what stands for it, the model that they are known to have does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSpec } from "../../../core/ports/agent.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { configFolder } from "./transcripts.ts";

const ANTHROPICS = /claude|^(opus|sonnet|haiku|default)/i;

/** The user's settings file, whose variables win over the environment's. */
export function userSettings(environment: Environment): {
  env?: Environment;
  model?: string;
  autoMemoryDirectory?: unknown;
} {
  try {
    return JSON.parse(readFileSync(join(configFolder(environment), "settings.json"), "utf8")) ?? {};
  } catch {
    return {}; // The CLI, too, goes on without a settings file that it cannot read.
  }
}

export function withSmallModel(spec: AgentSpec, inherited: Environment): AgentSpec {
  const { env, model } = userSettings({ ...inherited, ...spec.env });
  const set = { ...inherited, ...spec.env, ...env };
  if (!set.ANTHROPIC_BASE_URL || set.ANTHROPIC_DEFAULT_HAIKU_MODEL) return spec;
  const small = [
    set.ANTHROPIC_SMALL_FAST_MODEL,
    spec.model,
    set.ANTHROPIC_MODEL,
    set.SPOTTER_MODEL,
    model,
    set.ANTHROPIC_DEFAULT_SONNET_MODEL,
    set.ANTHROPIC_DEFAULT_OPUS_MODEL,
  ].find((name) => name && !ANTHROPICS.test(name));
  return small ? { ...spec, env: { ...spec.env, ANTHROPIC_DEFAULT_HAIKU_MODEL: small } } : spec;
}
