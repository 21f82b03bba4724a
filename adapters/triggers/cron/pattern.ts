// What a pattern means to Unix cron. node-cron reads it, and says which days fit each day field.
// The next time is worked out here, because node-cron joins the two day fields with "and", drops a
// time that daylight saving skips, and counts only from the present, so it cannot find a missed one.
import { createTask, type ParsedFields, validateDetailed } from "node-cron";
import { changeBetween, DAY, instantOf, offsetAt, SECOND } from "./zone.ts";

export interface Pattern extends ParsedFields {
  /** Whether it is due on the day that begins at this wall time. */
  fitsDay(day: Date): boolean;
  /** It names its hours and minutes, so it runs once for each, whatever the clocks do. */
  fixed: boolean;
}

/** A leap day on a given weekday can be 40 years off. */
const HORIZON = 41 * 366 * DAY;

/** The pattern, or what is wrong with it. */
export function parsePattern(text: string): Pattern | string {
  if (text.trim().toLowerCase() === "@reboot") {
    return '@reboot is no schedule. To act at each start of Spotter, write "on": { "event": "spotter.started" }';
  }
  const parts = text.trim().split(/\s+/);
  const { fields, errors } = validateDetailed(parts.join(" "));
  if (!fields) {
    const example = '"0 9 * * 1-5" is minute, hour, day, month, weekday';
    return `${errors.map(({ message }) => message).join("; ")} (${example})`;
  }
  const [minute, hour, day, , weekday] = parts.slice(-5).map((part) => !/^[*?]/.test(part));
  const byDay = matcherOf(`0 0 ${fields.dayOfMonth.join()} * *`);
  const byWeekday = matcherOf(`0 0 * * ${fields.dayOfWeek.join()}`);
  const rising = (values: number[]): number[] => values.toSorted((one, other) => one - other);
  return {
    ...fields,
    second: rising(fields.second),
    minute: rising(fields.minute),
    hour: rising(fields.hour),
    // A day that fits either field counts if both are restricted.
    fitsDay: (date) =>
      day && weekday ? byDay(date) || byWeekday(date) : byDay(date) && byWeekday(date),
    fixed: parts.length === 1 ? fields.hour.length === 1 : Boolean(minute && hour),
  };
}

/** The first instant after `after` at which the pattern is due, if there is one. */
export function nextTime(pattern: Pattern, zone: string, after: number): number | undefined {
  let offset = offsetAt(after, zone);
  let known = after;
  let from = Math.floor(after / SECOND) * SECOND + SECOND;
  for (;;) {
    const wall = nextWall(pattern, from + offset);
    if (wall === undefined) return undefined;
    const time = wall - offset;
    // A day at a time near the start, so that an hour which comes again is not stepped over.
    const reach = Math.min(time, known + DAY);
    if (offsetAt(reach, zone) !== offset) {
      from = known = changeBetween(known, reach, zone);
      offset = offsetAt(from, zone);
      if (pattern.fixed && wall < from + offset) return from;
    } else if (reach < time) {
      from = known = Math.floor(Math.max(reach, time - 2 * DAY) / SECOND) * SECOND;
      offset = offsetAt(from, zone);
    } else if (pattern.fixed && instantOf(wall, zone) < time) {
      [known, from] = [time, time + SECOND];
    } else return time;
  }
}

function nextWall(pattern: Pattern, from: number): number | undefined {
  for (let day = Math.floor(from / DAY) * DAY; day < from + HORIZON; day += DAY) {
    const date = new Date(day);
    if (!pattern.month.includes(date.getUTCMonth() + 1) || !pattern.fitsDay(date)) continue;
    for (const hour of pattern.hour) {
      for (const minute of pattern.minute) {
        const start = day + (hour * 60 + minute) * 60 * SECOND;
        if (start + 60 * SECOND <= from) continue;
        const second = pattern.second.find((it) => start + it * SECOND >= from);
        if (second !== undefined) return start + second * SECOND;
      }
    }
  }
  return undefined;
}

/** node-cron matches dates only through a task. This one is never started. */
function matcherOf(pattern: string): (date: Date) => boolean {
  const task = createTask(pattern, () => {}, { timezone: "UTC" });
  void task.destroy();
  return (date) => task.match(date);
}
