// Schedules: a cron pattern, one moment, or an interval.
import { z } from "zod";
import type { Arrival } from "../../../core/kernel/index.ts";
import { type Tick, trigger } from "../../../core/ports/trigger.ts";
import { interval } from "../fields.ts";
import { keepTime } from "./clock.ts";
import { nextTime, parsePattern } from "./pattern.ts";
import { instantOf, isZone } from "./zone.ts";

const timezone = z
  .string()
  .refine(isZone, "write an IANA zone, such as Europe/Berlin")
  .optional()
  .describe("An IANA zone. Default: the user's, also after it changes.");

const missed = z
  .enum(["once", "skip"])
  .default("once")
  .describe("After sleep or downtime: catch up once, or skip.");

function skipping(missed: "once" | "skip", { payload }: Arrival): string | undefined {
  const skips = missed === "skip" && (payload as Tick).late;
  return skips ? "its time was missed, and the rule says to skip it" : undefined;
}

const pattern = z.string().transform((text, context) => {
  const parsed = parsePattern(text);
  if (typeof parsed !== "string") return parsed;
  context.addIssue({ code: "custom", message: parsed });
  return z.NEVER;
});

const MOMENT = /^(\d{4}-\d\d-\d\d)[T ](\d\d?):(\d\d)(:\d\d)?(?:\.\d+)? ?(Z|[+-]\d\d:\d\d)?$/;

/** Read as a function of the zone, which counts only if the text has no offset of its own. */
const moment = z.string().transform((text, context) => {
  const [, day, hour = "", minute, second = ":00", offset] =
    MOMENT.exec(text.trim().replaceAll("/", "-")) ?? [];
  const written = `${day}T${hour.padStart(2, "0")}:${minute}${second}`;
  const time = Date.parse(written + (offset ?? "Z"));
  // Date.parse takes 30 February for a day in March.
  if (!Number.isNaN(time) && new Date(`${written}Z`).toISOString().startsWith(written)) {
    return (zone: string): number => (offset ? time : instantOf(time, zone));
  }
  context.addIssue({ code: "custom", message: "write a date and time, such as 2027-04-15 20:07" });
  return z.NEVER;
});

export const cron = trigger({
  name: "cron",
  trusted: true,
  timed: true,
  schema: z.strictObject({
    cron: pattern.describe("As in Unix cron. A sixth field, seconds, may come first."),
    timezone,
    missed,
  }),
  declines: (on, event) => skipping(on.missed, event),
  watch(on, host) {
    const zone = on.timezone ?? host.timezone;
    const next = (after: number): number | undefined => nextTime(on.cron, zone, after);
    return keepTime({ zone, next, fixed: on.cron.fixed }, host);
  },
});

export const at = trigger({
  name: "at",
  trusted: true,
  timed: true,
  schema: z.strictObject({
    at: moment.describe("Once: 2027-04-15 20:07 in the zone, or with an offset of its own."),
    timezone,
    missed,
  }),
  declines: (on, event) => skipping(on.missed, event),
  watch(on, host) {
    const zone = on.timezone ?? host.timezone;
    const time = on.at(zone);
    return keepTime({ zone, once: true, next: (after) => (time > after ? time : undefined) }, host);
  },
});

export const every = trigger({
  name: "every",
  trusted: true,
  timed: true,
  schema: z.strictObject({ every: interval.describe("Such as 30m, from the last time."), missed }),
  declines: (on, event) => skipping(on.missed, event),
  watch: (on, host) => keepTime({ zone: host.timezone, next: (after) => after + on.every }, host),
});
