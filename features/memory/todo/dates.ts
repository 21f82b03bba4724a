// Dates as people type them, read against the user's own today. Every day is `YYYY-MM-DD`. A date
// that could mean two days is never guessed.

const DAY_MS = 864e5;
const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");
const WEEKDAYS = "mon tue wed thu fri sat sun".split(" ");
const CHINESE_DIGITS = "〇一二三四五六七八九";
const OFFSETS: Record<string, number> = {
  ...{ today: 0, tonight: 0, tomorrow: 1, "day after tomorrow": 2, "next week": 7 },
  ...{ 今天: 0, 今晚: 0, 明天: 1, 明早: 1, 明晚: 1, 后天: 2, 大后天: 3, 下周: 7, 下下周: 14 },
};

const MONTH =
  "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|" +
  "sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\\b\\.?";
const NUMERAL = "(?:\\d{1,2}|[一二三四五六七八九十]{1,3})";
const ORDINAL = "\\d{1,2}(?:st|nd|rd|th)?\\b";

/** Dates that name their year. */
export const FULL_DATE = "\\d{4}[-/.]\\d{1,2}[-/.]\\d{1,2}(?!\\d)";
export const CHINESE_DATE = `(?:(?:\\d{4} ?|[去今明后])年 ?)?${NUMERAL} ?月 ?${NUMERAL} ?[日号]`;
const NAMED_DATE = `(?:${MONTH} ${ORDINAL}|${ORDINAL}[ -]${MONTH})(?:,?[ -]\\d{4})?`;
export const CHINESE_RELATIVE =
  "(?:下下|下|本|这)?个?(?:周|星期|礼拜)[一二三四五六日天]|今[天晚]|明[天早晚]|大?后天|下?下周|" +
  `(?:${NUMERAL}|两)(?:天|周)[之以]?后`;
/** Dates that mean another day tomorrow. */
export const RELATIVE_DATE =
  "(?:today|tonight|(?:(?:the )?day after )?tomorrow|next week|in \\d{1,3} (?:day|week)s?)\\b|" +
  "(?:next |this )?(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\\b|" +
  CHINESE_RELATIVE;
export const ANY_DATE = [
  FULL_DATE,
  CHINESE_DATE,
  NAMED_DATE,
  "\\d{8}\\b",
  "\\d{1,2}[-/.]\\d{1,2}(?:[-/.]\\d{4}|[-/.]\\d{2})?(?!\\d)",
  RELATIVE_DATE,
].join("|");

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

export function daysBetween(from: string, to: string): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

function dayOf(year: number, month: number, date: number): string | undefined {
  const day = new Date(Date.UTC(year, month - 1, date));
  const exists = day.getUTCMonth() === month - 1 && day.getUTCDate() === date;
  return exists ? day.toISOString().slice(0, 10) : undefined;
}

/**
 * Which year a day without one is in. A day that is being set lies `ahead`. One that stands in a
 * list is the `nearest`: in January, `12月30日` is overdue rather than far off.
 */
type Lean = "ahead" | "nearest";

function inYear(year: string | undefined, month: number, date: number, now: Now): Day {
  const { today, lean } = now;
  const thisYear = Number(today.slice(0, 4));
  const named = year ? "去今明后".indexOf(year) : -1;
  if (named >= 0) return dayOf(thisYear + named - 1, month, date);
  if (year) return dayOf(Number(year.length === 2 ? `20${year}` : year), month, date);
  const days = [-1, 0, 1].flatMap((offset) => dayOf(thisYear + offset, month, date) ?? []);
  if (lean === "ahead") return days.find((day) => day >= today);
  const distance = (day: string): number => Math.abs(daysBetween(addDays(today, 60), day));
  return days.sort((one, other) => distance(one) - distance(other))[0];
}

function numberOf(numeral = ""): number {
  if (/^\d/.test(numeral)) return Number(numeral);
  if (numeral === "两") return 2;
  const [tens = "", ones] = numeral.split("十");
  if (ones === undefined) return CHINESE_DIGITS.indexOf(tens);
  return CHINESE_DIGITS.indexOf(tens || "一") * 10 + CHINESE_DIGITS.indexOf(ones || "〇");
}

function relative(text: string, today: string): Day {
  if (Object.hasOwn(OFFSETS, text)) return addDays(today, OFFSETS[text] ?? 0);
  const span =
    /^(?:in |\+)?(\d{1,3}|[一二两三四五六七八九十]{1,3}) ?(d|days?|w|weeks?|[天周](?:[之以]?后)?)$/.exec(
      text,
    );
  if (span) return addDays(today, numberOf(span[1]) * (/^[w周]/.test(span[2] ?? "") ? 7 : 1));
  if (!new RegExp(`^(?:${RELATIVE_DATE})$`).test(text)) return undefined;
  const english = WEEKDAYS.indexOf(text.replace(/^(next|this) /, "").slice(0, 3));
  const weekday = english >= 0 ? english : Math.min("一二三四五六日天".indexOf(text.slice(-1)), 6);
  const ahead = weekday - ((new Date(today).getUTCDay() + 6) % 7);
  if (text.startsWith("下下")) return addDays(today, ahead + 14);
  if (/^(next|下)/.test(text)) return addDays(today, ahead + 7);
  return addDays(today, /^[本这]/.test(text) ? ahead : (ahead + 7) % 7);
}

type Day = string | undefined;
type Now = { today: string; lean: Lean };

/** Gives nothing for a day that does not exist, and for `03/04`, which is two days. */
export function parseDay(typed: string, today: string, lean: Lean = "nearest"): Day {
  const text = typed.normalize("NFKC").trim().toLowerCase().replace(/^the /, "");
  const now = { today, lean };
  const full = /^(\d{4})(?:[-/.](\d{1,2})[-/.](\d{1,2})|(\d\d)(\d\d))$/.exec(text);
  if (full) return dayOf(Number(full[1]), Number(full[2] ?? full[4]), Number(full[3] ?? full[5]));
  const chinese = /^(?:(\d{4}|[去今明后])年)?(.{1,3})月(.{1,3})[日号]$/.exec(
    text.replaceAll(" ", ""),
  );
  if (chinese) return inYear(chinese[1], numberOf(chinese[2]), numberOf(chinese[3]), now);
  if (new RegExp(`^${NAMED_DATE}$`).test(text)) {
    const month = MONTHS.findIndex((name) => text.includes(name)) + 1;
    const [date, year] = text.match(/\d+/g) ?? [];
    return inYear(year, month, Number(date), now);
  }
  const short = /^(\d{1,2})[-/.](\d{1,2})(?:[-/.](\d{4}|\d\d))?$/.exec(text);
  if (!short) return relative(text, today);
  const [one, other] = [Number(short[1]), Number(short[2])];
  if (one !== other && Math.max(one, other) <= 12) return undefined;
  return inYear(short[3], Math.min(one, other), Math.max(one, other), now);
}
