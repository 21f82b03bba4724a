// What a pattern means to Unix cron. node-cron reads the fields; the sum is done here, because it
// joins the two day fields with "and", drops a time that daylight saving skips, and counts only
// from the present.
import { type ParsedFields, validateDetailed } from "node-cron";
import { changeBetween, DAY, instantOf, offsetAt, SECOND } from "./zone.ts";

export interface Pattern extends ParsedFields {
  /** Both day fields are restricted, so a day that fits either one counts. */
  eitherDay: boolean;
  /** It names its hours and minutes, so it runs once for each, whatever the clocks do. */
  fixed: boolean;
}

const NICKNAMES: Record<string, string> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
  "@yearly": "0 0 1 1 *",
  "@annually": "0 0 1 1 *",
};
/** A leap day on a given weekday can be 40 years off. */
const HORIZON = 41 * 366 * DAY;

/** The pattern, or what is wrong with it. */
export function parsePattern(text: string): Pattern | string {
  if (text.trim().toLowerCase() === "@reboot") {
    return '@reboot is no schedule. To act at each start of Spotter, write "on": { "event": "spotter.started" }';
  }
  const parts = (NICKNAMES[text.trim().toLowerCase()] ?? text).trim().split(/\s+/);
  const { fields, errors } = validateDetailed(parts.join(" "));
  if (!fields) {
    const example = '"0 9 * * 1-5" is minute, hour, day, month, weekday';
    return `${errors.map(({ message }) => message).join("; ")} (${example})`;
  }
  const [minute, hour, day, , weekday] = parts.slice(-5).map((part) => !/^[*?]/.test(part));
  const rising = (values: number[]): number[] => values.toSorted((one, other) => one - other);
  return {
    ...fields,
    second: rising(fields.second),
    minute: rising(fields.minute),
    hour: rising(fields.hour),
    eitherDay: Boolean(day && weekday),
    fixed: Boolean(minute && hour),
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
    if (!fitsDay(pattern, new Date(day))) continue;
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

function fitsDay(pattern: Pattern, date: Date): boolean {
  if (!pattern.month.includes(date.getUTCMonth() + 1)) return false;
  const [day, weekday] = [date.getUTCDate(), date.getUTCDay()];
  const last = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate();
  const dayNames = [
    day,
    day === last ? "L" : `L-${last - day}`,
    ...workdayNames(day, weekday, last),
  ];
  const weekdayNames = [weekday, weekday || 7].flatMap((it) => [
    it,
    `${it}#${Math.ceil(day / 7)}`,
    ...(day + 7 > last ? [`${it}L`] : []),
  ]);
  const byDay = dayNames.some((name) => pattern.dayOfMonth.includes(name));
  const byWeekday = weekdayNames.some((name) => pattern.dayOfWeek.includes(name));
  return pattern.eitherDay ? byDay || byWeekday : byDay && byWeekday;
}

/** `15W` is the working day nearest to the 15th, within the month. These are a day's such names. */
function workdayNames(day: number, weekday: number, last: number): string[] {
  if (weekday === 0 || weekday === 6) return [];
  const stoodFor = [day];
  if (weekday === 1) stoodFor.push(day - 1, ...(day === 3 ? [1] : []));
  if (weekday === 5) stoodFor.push(day + 1, ...(day + 2 === last ? [last] : []));
  return stoodFor
    .filter((it) => it <= last)
    .flatMap((it) => (it === last ? [`${it}W`, "LW"] : [`${it}W`]));
}
