// The settings that the gateway needs before anything else, and what it derives from them.

import { type Environment, type Setting, setting } from "../../../core/ports/settings.ts";
import { LEVELS } from "../log/index.ts";

const timezone: Setting<string | undefined> = {
  ...setting.text("The time zone of schedules and of times in messages. Unset: the machine's."),
  expects: "an IANA zone, such as Asia/Shanghai",
  expectsZh: "IANA 时区，如 Asia/Shanghai",
  parse(timeZone): string | undefined {
    try {
      return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone && timeZone;
    } catch {
      return undefined;
    }
  },
};

export const settings = {
  SPOTTER_HOME: setting.text("Settings, rules, state and releases.", "~/.spotter"),
  SPOTTER_WORKSPACE: setting.text("The agent's directory. Unset: workspace/ in the home."),
  SPOTTER_SOURCE: setting.text(
    "The checkout that a restart builds. Unset: the one it started from.",
  ),
  SPOTTER_PORT: setting.number(
    "The loopback port of the console, webhooks, /healthz and /metrics.",
    { min: 0, max: 65_535, whole: true },
    7768,
  ),
  SPOTTER_TIMEZONE: timezone,
  SPOTTER_LANGUAGE: setting.choice("Spotter's own words. Unset: each person's language.", [
    "en",
    "zh",
  ]),
  SPOTTER_LOG_LEVEL: setting.choice("The least that is logged.", LEVELS, "info"),
};

/** The zone that SPOTTER_TIMEZONE names, or else the machine's. */
export function timezoneOf({ SPOTTER_TIMEZONE }: Environment): string {
  return SPOTTER_TIMEZONE?.trim() || Intl.DateTimeFormat().resolvedOptions().timeZone || "UTC";
}
