import { type Environment, SettingsError } from "../../core/ports/settings.ts";
import type { Wording } from "../../core/ports/wording.ts";

/** True if all of these settings are given, false if none is; anything between is refused. */
export function allOrNone(
  environment: Environment,
  names: string[],
  source: Wording<string>,
): boolean {
  const missing = names.filter((name) => !environment[name]?.trim());
  if (missing.length === 0 || missing.length === names.length) return missing.length === 0;
  throw new SettingsError({
    reason: `${missing.join(" and ")} is not set. Copy it from ${source.en}.`,
    reasonZh: `没有设置 ${missing.join(" 和 ")}。请从${source.zh}复制。`,
  });
}
