import type { Language } from "../kernel/index.ts";

/** A feature's words. Declare `en`, then type `zh` as `typeof en`, so that none is missing. */
export type Wording<T> = Record<Language, T>;

/** What would begin a list, or underline a heading or the head of a table. */
const BLOCK_MARK = /^ *(?:(?:[-+]|\d+[.)])(?=\s|$)|[-=:](?=[-=: \t]*$))/gm;

/** Makes outside text show as it is inside Markdown. */
export function literal(text: string): string {
  return text
    .replace(/[\\`*_[\]<>|~#&]/g, "\\$&")
    .replace(BLOCK_MARK, (mark) => mark.replace(/.$/, "\\$&"))
    .replace(/^(?: (?= {3}| {0,2}\t)|\t)/gm, (space) => `&#${space.charCodeAt(0)};`);
}

function ticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

/** Inline code that its content cannot break out of. */
export function code(text: string): string {
  const line = text.replace(/\s+/g, (gap) => (/[\r\n]/.test(gap) ? " " : gap));
  const ticks = ticksAround(line, 1);
  return line.includes("`") ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

/** A fenced block that its content cannot break out of. */
export function fence(text: string, language = ""): string {
  const ticks = ticksAround(text, 3);
  return `${ticks}${language}\n${text.replace(/\n$/, "")}\n${ticks}`;
}

/** What a program printed: as code if it is long or has columns, and otherwise as its words. */
export function printed(output: string): string {
  return output.length > 2000 || /^ |\t| {2}/m.test(output) ? fence(output) : literal(output);
}

/** One line of at most `length` characters. */
export function excerpt(text: string, length = 60): string {
  const characters = [
    ...text
      .trim()
      .slice(0, length * 8)
      .replace(/\s+/g, " "),
  ];
  if (characters.length <= length) return characters.join("");
  return `${characters.slice(0, length - 1).join("")}…`;
}

/** Fills a prompt's `{{name}}` places. A value is never read as a template. */
export function fill(template: string, values: Record<string, string | number>): string {
  return template.replace(/\{\{(\w+)\}\}/g, (place, name) => String(values[name] ?? place)).trim();
}

/** `59s`, `12m 5s`, `3h 20m`, `2d 4h`. */
export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (seconds < 60) return `${seconds}s`;
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

/** By zone. Making one costs far more than using it. */
const timeFormats = new Map<string, Intl.DateTimeFormat>();

/** `2027-04-15 09:00` in that zone. */
export function formatTime(time: number, timeZone: string): string {
  const format =
    timeFormats.get(timeZone) ??
    new Intl.DateTimeFormat("sv-SE", { timeZone, dateStyle: "short", timeStyle: "short" });
  timeFormats.set(timeZone, format);
  // Unlike a Date's own methods, a format throws on a time that is not valid.
  return Number.isNaN(new Date(time).getTime()) ? "Invalid Date" : format.format(time);
}

/** `2027-04-15` in that zone. */
export function formatDay(time: number, timeZone: string): string {
  return formatTime(time, timeZone).slice(0, 10);
}

/** One entry of a feature's words, in each language. */
export function translated<T, Key extends keyof T>(words: Wording<T>, key: Key): Wording<T[Key]> {
  return { en: words.en[key], zh: words.zh[key] };
}

/** The language that a request's input asks for, if it names one. */
export function languageIn(input: unknown): Language | undefined {
  const { language } = (input ?? {}) as { language?: unknown };
  return language === "en" || language === "zh" ? language : undefined;
}
