// Notes that give a rule another schedule than rules.json does. A line is compared only when it
// plainly names one rule, and only in what it states: a pattern, a time, an interval or weekdays.
import type { ParsedFields } from "node-cron";
import { parseDuration } from "../../../core/ports/settings.ts";
import { escapeRegExp } from "../../../core/system/patterns.ts";
import { finding } from "./finding.ts";
import type { Note } from "./notes.ts";
import type { Comparison } from "./statements.ts";
import type { Phrases } from "./wording.ts";

/** As much of a rule as the checker needs. */
export interface RuleText {
  name: string;
  enabled?: boolean;
  prompt?: unknown;
  command?: unknown;
  on?: { cron?: unknown; every?: unknown };
}

const PATTERN = /(?<![\w*/,-])(?:[\d*][\d*/,-]* +){3,4}[\w*/,-]+ +[\w*/,#-]*[\w*](?![\w/,-])/;
const TIME =
  /(?<![\d:.])(?<early>[上下中]午|[傍每]?晚上?|夜里|凌晨|早[上晨]?)? ?(?<hour>\d{1,2})(?::(?<minute>[0-5]\d)(?![\d:])| ?[点點时](?: ?(?<half>半)| ?(?<fen>\d{1,2}))?|(?= ?[ap]m\b)) ?(?<late>[ap]m\b)?/gi;
const INTERVAL =
  /\bevery (?:(\d+) ?)?(min(?:ute)?s?|m|hours?|h)\b|每隔? ?(\d+)? ?个?(分钟|小时)|\b(hourly)\b/i;
const DAYS: [RegExp, number[]][] = [
  [/\bweekdays?\b|\bmon(day)? ?(-|–|to) ?fri(day)?\b|工作日|周一[至到]周?五/gi, [1, 2, 3, 4, 5]],
  [/\bweekends?\b|周末/gi, [0, 6]],
  ...["sun", "mon", "tues", "wednes", "thurs", "fri", "satur"].map(
    (name, day): [RegExp, number[]] => [
      new RegExp(`\\b${name}days?\\b|(周|星期)${"日一二三四五六"[day]}`, "gi"),
      [day],
    ],
  ),
];
const DAILY = /\b(daily|every day)\b|每[天日]/i;
/** Beyond what a few patterns can read. */
const INTRICATE =
  /\b(except|not|until|through|between|from|was|used to|UTC)\b|day ?(-|–|to) |除|以前|[至到]周/i;
const MARKED_RULE = /(?:\brule|规则) ?`([\w.-]+)`|`([\w.-]+)` ?(?:rule\b|规则)/i;

const same = (one: unknown[], other: unknown[]): boolean =>
  [...new Set(one)].sort().join() === [...new Set(other)].sort().join();

/** Chinese numerals of a time or an interval, as digits. 一点 alone is "a little". */
function withDigits(line: string): string {
  const numeral =
    /[零一二两三四五六七八九十]{1,3}(?= ?(?:[点點时分]|个?小时))|(?<=[点點])[二三四五]?十五?/g;
  const digit = (it = ""): number =>
    Math.max(0, "零一二三四五六七八九".indexOf(it.replace("两", "二")));
  return line
    .replace(/(?<=(?:周|星期)[一二三四五六])/g, " ")
    .replace(numeral, (found, at, whole) => {
      if (found === "一" && !/[午晨天] ?$/.test(whole.slice(0, at))) return found;
      const [tens = "", ones] = found.split("十");
      return String(
        ones === undefined ? digit(tens.at(-1)) : 10 * (digit(tens) || 1) + digit(ones),
      );
    });
}

/** In minutes after midnight. */
function timesIn(line: string): number[] {
  return [...line.matchAll(TIME)].map(({ groups = {} }) => {
    const { early = "", late = "", hour, minute, half, fen } = groups;
    const isLate = /pm|下午|晚|夜/i.test(early + late) || (early === "中午" && hour !== "11");
    const hours = isLate || late ? (Number(hour) % 12) + (isLate ? 12 : 0) : Number(hour);
    return hours * 60 + (half ? 30 : Number(minute ?? fen ?? 0));
  });
}

function minutesBetween(line: string): number | undefined {
  const [found, count, unit = "", zhCount, zhUnit] = INTERVAL.exec(line) ?? [];
  if (!found) return undefined;
  return Number(count ?? zhCount ?? 1) * (/^m/i.test(unit) || zhUnit === "分钟" ? 1 : 60);
}

/** Nothing, if the line states no schedule that can be read. */
function differs(line: string, fields: ParsedFields): boolean | undefined {
  const due = fields.hour.flatMap((hour) => fields.minute.map((minute) => hour * 60 + minute));
  const [first = 0, second = first + 1440] = due.toSorted((one, other) => one - other);
  const [interval, times] = [minutesBetween(line), timesIn(line)];
  if (interval !== undefined) return interval !== second - first;
  let rest = line;
  const days = DAYS.flatMap(([pattern, numbers]) => {
    const before = rest;
    rest = rest.replace(pattern, "");
    return rest === before ? [] : numbers;
  });
  if (INTRICATE.test(rest)) return undefined;
  if (times.some((time) => !due.includes(time))) return true;
  if (days.length + times.length === 0) return undefined;
  if (days.length === 0) return DAILY.test(line) && fields.dayOfWeek.length < 7;
  const weekdays = fields.dayOfWeek.map((day) => Number.parseInt(String(day), 10) % 7);
  return !same(days, weekdays);
}

/** The name in code or bold, beside the word "rule", or at the head of an item or a row. */
function mention(name: string): RegExp {
  const it = escapeRegExp(name);
  const ways = [
    `\`${it}\`|\\*\\*${it}\\*\\*|["“]${it}["”]`,
    `(?:\\brule|规则) ?${it}(?![\\w-])|(?<![\\w-])${it} ?(?:rule\\b|规则)`,
    `^\\s*(?:[-*+]|\\|) *${it} *[:|]`,
  ];
  return new RegExp(ways.join("|"), "g");
}

export async function compareSchedules(
  rules: RuleText[],
  notes: Note[],
  words: Phrases,
): Promise<Comparison[]> {
  const { validateDetailed } = await import("node-cron");
  const mentions = rules.map((rule) => ({ rule, pattern: mention(rule.name) }));

  function isWrong(line: string, { on }: RuleText): boolean | undefined {
    const fields = typeof on?.cron === "string" ? validateDetailed(on.cron).fields : undefined;
    const stated = validateDetailed(PATTERN.exec(line)?.[0] ?? "").fields;
    if (fields && stated) {
      return Object.entries(fields).some(([it, has]) => !same(has, stated[it as "hour"]));
    }
    if (fields) return differs(line, fields);
    const [every, interval] = [parseDuration(String(on?.every)), minutesBetween(line)];
    return every === undefined || interval === undefined ? undefined : every !== interval * 60_000;
  }

  return notes
    .filter(({ kind }) => kind !== "list" && kind !== "day")
    .flatMap(({ path, lines, skill }) =>
      lines.flatMap((text, index): Comparison | [] => {
        const line = withDigits(text.normalize("NFKC"));
        const place = { path, line: index + 1 };
        const [named, another] = mentions.filter(({ pattern }) => line.search(pattern) >= 0);
        if (named) {
          const { name, on } = named.rule;
          const wrong = another ? undefined : isWrong(line.replace(named.pattern, " "), named.rule);
          if (!wrong) return wrong === undefined ? [] : place;
          const actual = String(on?.cron ?? on?.every);
          const said = words.schedule(name, actual, path);
          return { ...place, fault: finding("schedule-differs", place, name, said) };
        }
        const name = !skill && MARKED_RULE.exec(line)?.slice(1).find(Boolean);
        const isTimed = PATTERN.test(line) || INTERVAL.test(line) || timesIn(line).length > 0;
        if (!name || !isTimed) return [];
        return {
          ...place,
          fault: finding("schedule-differs", place, name, words.noRule(name, path)),
        };
      }),
    );
}
