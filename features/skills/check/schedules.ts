// Notes that give a rule another schedule than rules.json does. A line is compared only when it
// plainly names one rule, and only in what it states: a pattern, a time, an interval or weekdays.
import type { ParsedFields } from "node-cron";
import { parseDuration } from "../../../core/ports/settings.ts";
import { type Finding, finding } from "./finding.ts";
import type { Note } from "./notes.ts";
import type { Phrases } from "./wording.ts";

/** As much of a rule as the checker needs. */
export interface RuleText {
  name: string;
  enabled?: boolean;
  on?: { cron?: unknown; every?: unknown };
}

const PATTERN = /(?<![\w*/,-])(?:[\d*][\d*/,-]* +){3,4}[\w*/,-]+ +[\w*/,#-]*[\w*](?![\w/,-])/;
const TIME =
  /(?<![\d:.])(?<early>[上下中]午|晚上|凌晨|早上)? ?(?<hour>\d{1,2})(?::(?<minute>[0-5]\d)(?![\d:])|点(?:(?<half>半)|(?<fen>\d{1,2}))?|(?= ?[ap]m\b)) ?(?<late>[ap]m\b)?/gi;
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

/** In minutes after midnight. */
function timesIn(line: string): number[] {
  return [...line.matchAll(TIME)].map(({ groups = {} }) => {
    const { early = "", late = "", hour, minute, half, fen } = groups;
    const isLate = /pm|[下中]午|晚上/i.test(early + late);
    const hours = isLate || late ? (Number(hour) % 12) + (isLate ? 12 : 0) : Number(hour);
    return hours * 60 + (half ? 30 : Number(minute ?? fen ?? 0));
  });
}

function minutesBetween(line: string): number | undefined {
  const [found, count, unit = "", zhCount, zhUnit] = INTERVAL.exec(line) ?? [];
  if (!found) return undefined;
  return Number(count ?? zhCount ?? 1) * (/^m/i.test(unit) || zhUnit === "分钟" ? 1 : 60);
}

function differs(line: string, fields: ParsedFields): boolean {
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
  if (INTRICATE.test(rest)) return false;
  if (times.some((time) => !due.includes(time))) return true;
  if (days.length === 0) return times.length > 0 && DAILY.test(line) && fields.dayOfWeek.length < 7;
  const weekdays = fields.dayOfWeek.map((day) => Number.parseInt(String(day), 10) % 7);
  return !same(days, weekdays);
}

/** The name in code or bold, beside the word "rule", or at the head of an item or a row. */
function mention(name: string): RegExp {
  const it = name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const ways = [
    `\`${it}\`|\\*\\*${it}\\*\\*|["“]${it}["”]`,
    `(?:\\brule|规则) ?${it}(?![\\w-])|(?<![\\w-])${it} ?(?:rule\\b|规则)`,
    `^\\s*(?:[-*+]|\\|) *${it} *[:|]`,
  ];
  return new RegExp(ways.join("|"), "g");
}

export async function findScheduleFaults(
  rules: RuleText[],
  notes: Note[],
  words: Phrases,
): Promise<Finding[]> {
  const { validateDetailed } = await import("node-cron");
  const mentions = rules.map((rule) => ({ rule, pattern: mention(rule.name) }));

  function isWrong(line: string, { on }: RuleText): boolean {
    const fields = typeof on?.cron === "string" ? validateDetailed(on.cron).fields : undefined;
    const stated = validateDetailed(PATTERN.exec(line)?.[0] ?? "").fields;
    if (fields && stated) {
      return Object.entries(fields).some(([it, has]) => !same(has, stated[it as "hour"]));
    }
    if (fields) return differs(line, fields);
    const [every, interval] = [parseDuration(String(on?.every)), minutesBetween(line)];
    return every !== undefined && interval !== undefined && every !== interval * 60_000;
  }

  return notes
    .filter(({ path }) => !path.startsWith("todo/"))
    .flatMap(({ path, lines, skill }) =>
      lines.flatMap((text, index) => {
        const line = text.normalize("NFKC");
        const place = { path, line: index + 1 };
        const [named, another] = mentions.filter(({ pattern }) => line.search(pattern) >= 0);
        if (named) {
          const { name, on } = named.rule;
          if (another || !isWrong(line.replace(named.pattern, " "), named.rule)) return [];
          const actual = String(on?.cron ?? on?.every);
          return finding("schedule-differs", place, name, words.schedule(name, actual, path));
        }
        const name = !skill && MARKED_RULE.exec(line)?.slice(1).find(Boolean);
        const isTimed = PATTERN.test(line) || INTERVAL.test(line) || timesIn(line).length > 0;
        if (!name || !isTimed) return [];
        return finding("schedule-differs", place, name, words.noRule(name, path));
      }),
    );
}
