import { parseDuration, type Setting, setting } from "../../../core/ports/settings.ts";

const heartbeat: Setting<number> = {
  about: "How often the agent works through HEARTBEAT.md. Off by default.",
  expects: "off, or a duration such as 30m",
  expectsZh: "off，或时长（如 30m）",
  fallback: 0,
  parse(text) {
    const interval = parseDuration(text) ?? 0;
    return /^(off|0)$/i.test(text) ? 0 : interval >= 1000 ? interval : undefined;
  },
};

export const settings = {
  SPOTTER_HEARTBEAT: heartbeat,
  SPOTTER_DESK_IDLE: setting.duration(
    "A session at the desk reaches the phone once the keyboard has been still for this long.",
    "20s",
  ),
};
