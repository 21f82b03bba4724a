// A passage's day is among its terms, so a query that names a day, month or year prefers that time.
// No text yields these terms, since `§` is not a letter.
import { addDays } from "../todo/dates.ts";
import { fold } from "./terms.ts";

const MONTHS = `january february march april may june july august september october november
  december`.split(/\s+/);
const DAY = String.raw`\d\d?(?!\d)`;
const WRITTEN = [
  /(?<year>\d{4})-(?<month>\d\d)(-(?<day>\d\d))?/g,
  /((?<year>\d{4}) ?年 ?)?(?<month>\d\d?) ?月( ?(?<day>\d\d?) ?[日号])?/g,
  new RegExp(
    String.raw`\b((?<day>${DAY})(st|nd|rd|th)? (of )?)?(?<month>${MONTHS.join("|")})\b` +
      String.raw`( (?<after>${DAY})(st|nd|rd|th)?)?(,? (?<year>\d{4}))?`,
    "g",
  ),
];
const DAYS_AGO: [RegExp, number][] = [
  [/\byesterday\b|\blast night\b|昨[天晚]/, 1],
  [/前天/, 2],
];

function termsOf(year?: string, month?: string, day?: string): string[] {
  const [mm, dd] = [month?.padStart(2, "0"), day?.padStart(2, "0")];
  return [year && `§y${year}`, `§m${mm}`, dd && `§d${mm}${dd}`].flatMap((term) => term || []);
}

/** Of `YYYY-MM-DD`. */
export function dayTerms(day: string): string[] {
  return termsOf(...day.split("-"));
}

/** The terms of the times that a query names. */
export function dateTerms(query: string, today: string): string[] {
  const text = fold(query);
  const written = WRITTEN.flatMap((pattern) => [...text.matchAll(pattern)])
    .filter(({ 0: found, index }) => found !== "may" || text.slice(0, index).endsWith("in "))
    .flatMap(({ groups: { year, month = "", day, after } = {} }) =>
      termsOf(year, String(MONTHS.indexOf(month) + 1 || month), day ?? after),
    );
  const recent = DAYS_AGO.filter(([pattern]) => pattern.test(text));
  return [...written, ...recent.flatMap(([, days]) => dayTerms(addDays(today, -days)))];
}
