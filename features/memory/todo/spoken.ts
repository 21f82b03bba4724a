// Finds the day in a to-do as it was said: "call Ann tomorrow at 3pm", "记得明天交水费". A day is
// taken whole, or the words stay whole and get no day.
import { ANY_DATE, CHINESE_DATE, CHINESE_RELATIVE, parseDay } from "./dates.ts";

export interface Spoken {
  day: string;
  /** The words without the day. */
  rest: string;
}

const PREPOSITION = "(?:due (?:on |by )?|by |on |before )";
const IN_ENGLISH = new RegExp(
  `(?<![\\p{L}\\p{N}/._'’-])(${PREPOSITION})?(?=[a-z\\d])(${ANY_DATE})(?![\\p{L}\\p{N}/_'’-])`,
  "giu",
);
const IN_CHINESE = new RegExp(`(${CHINESE_DATE}|${CHINESE_RELATIVE})(?:[之以]?前)?`, "gu");
/** A number, a month or `sun` is a day only behind a preposition. */
const CLEAR_ALONE = /^(?:\d{4}-\d\d-\d\d|.*(?:today|tonight|tomorrow|days?|weeks?))$/i;
/** Words that make the day after them part of something else: a habit, a span, a name. */
const BINDS_NEXT = new RegExp(
  "(?:\\b(?:a|an|the|every|each|other|last|past|first|second|third|fourth|next|this|that|of|for|" +
    "from|to|till|until|through|since|after|before|about|and|or|between|not|week|day|" +
    "black|good|cyber|easter|palm|ash|shrove|super|usa)\\s+|[每上从自到至和或与、个年月第隔~-])$",
  "i",
);
/** What may follow a day at the end of an English to-do: a time, a full stop, the list's marks. */
const CLOSING = new RegExp(
  "^(?:[\\s,.!?;。]|at\\b|morning|afternoon|evening|night|noon|please|o'clock|" +
    "\\d{1,2}(?::\\d\\d|\\s?[ap]\\.?m\\b)|(?<=at )\\d{1,2}\\b|(?<=\\d)\\s?[ap]\\.?m\\b|p[0-3]\\b|[~#]\\S+(?!\\S))*$",
  "i",
);
const BINDS_PREVIOUS =
  /^(?:\s*(?:[的到至和或与、起~-]|[之以]?后|开始|报)|\s+(?:and|or|to|is|was)\b)/i;
const LONGEST = 500;

interface Found {
  typed: string;
  start: number;
  end: number;
}

function inEnglish(text: string): Found[] {
  return [...text.matchAll(IN_ENGLISH)].flatMap(({ 0: all, 1: lead, 2: typed = "", index }) => {
    const end = index + all.length;
    const opens =
      index === 0 && (lead || /^(?:today|tonight|tomorrow)$/i.test(typed) || text[end] === ":");
    const isClear = (lead || CLEAR_ALONE.test(typed)) && (opens || CLOSING.test(text.slice(end)));
    return { typed: isClear ? typed : "", start: index, end };
  });
}

/** Chinese has no spaces, so 说明天气 holds 明天: a day begins and ends where words do. */
function inChinese(text: string): Found[] {
  const matches = [...text.matchAll(IN_CHINESE)];
  if (matches.length === 0) return [];
  const words = new Intl.Segmenter("zh", { granularity: "word" }).segment(text);
  const isEdge = (at: number): boolean => (words.containing(at)?.index ?? at) === at;
  return matches.flatMap(({ 0: all, 1: typed = "", index }) => {
    if (!isEdge(index)) return [];
    const ends = [index + all.length, index + typed.length];
    const end = /[日号]$/.test(typed) ? (ends.find(isEdge) ?? ends[1]) : ends.find(isEdge);
    return end === undefined ? [] : { typed, start: index, end };
  });
}

/** `narrowed` is `words` with ASCII for full-width signs, character for character. */
export function spokenDay(words: string, narrowed: string, today: string): Spoken | undefined {
  if (words.length > LONGEST) return undefined;
  const chinese = inChinese(narrowed);
  const found = chinese.length > 0 ? chinese : inEnglish(narrowed);
  const [only, another] = found.filter(({ typed }) => typed);
  if (!only || another) return undefined;
  // "Friday next week" is one day, of which each half reads as another.
  if (found.some(({ end }) => end < only.start && !words.slice(end, only.start).trim()))
    return undefined;
  const [before, after] = [words.slice(0, only.start), words.slice(only.end)];
  if (BINDS_NEXT.test(before) && !/^(?:due|by|on)\b/i.test(narrowed.slice(only.start)))
    return undefined;
  const day = BINDS_PREVIOUS.test(after) ? undefined : parseDay(only.typed, today, "ahead");
  // 明早 and 今晚 say a time of day too.
  const time = { 早: "早上", 晚: "晚上" }[only.typed.slice(-1)] ?? "";
  const joined = before
    ? before.trimEnd() + time + after
    : time + after.replace(/^[\s,:，：]+/, "");
  const rest = joined.replace(/(?<![\s,，.。]|\.m)[\s,，.。]+$/, "").trim();
  return day && rest ? { day, rest } : undefined;
}
