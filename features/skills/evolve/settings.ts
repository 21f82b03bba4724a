import type { Setting } from "../../../core/ports/settings.ts";

const time: Setting<string> = {
  about: "When the daily self-check runs, in the user's zone. `off` leaves only /evolve.",
  expects: "a time such as 08:30, or off",
  expectsZh: "时刻（如 08:30），或 off",
  fallback: "08:30",
  parse: (text) =>
    /^(off|([01]?\d|2[0-3]):[0-5]\d)$/.exec(text.normalize("NFKC").toLowerCase())?.[0],
};

export const settings = { SPOTTER_SELF_CHECK: time };
