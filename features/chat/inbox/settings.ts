import type { Setting } from "../../../core/ports/settings.ts";

/** Minutes after midnight. `from` is later than `to` when they span the night. */
export interface QuietHours {
  from: number;
  to: number;
}

const quietHours: Setting<QuietHours | null> = {
  about: "Hours in which all but urgent messages wait for one digest.",
  expects: "two times of day, such as 22:30-07:00, or off",
  expectsZh: "两个时刻（如 22:30-07:00），或 off",
  fallback: null,
  parse(text) {
    if (/^off$/i.test(text)) return null;
    const times = text
      .normalize("NFKC")
      .split(/[-–—~]/)
      .map((part) => {
        const [, hours, minutes = 0] = /^(\d\d?)(?::([0-5]\d))?$/.exec(part.trim()) ?? [];
        return Number(hours) * 60 + Number(minutes);
      });
    const [from = 0, to = 0] = times.map((time) => time % 1440);
    const isValid = times.length === 2 && times.every((time) => time <= 1440) && from !== to;
    return isValid ? { from, to } : undefined;
  },
};

export const settings = { SPOTTER_QUIET_HOURS: quietHours };
