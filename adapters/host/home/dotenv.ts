// Reads `.env` as people save it. dotenv reads each value. Finding the settings is ours, because
// dotenv drops a malformed line or a full-width `＝` in silence, keeps curly quotes, and gives no
// line numbers for an error or an edit. A problem never quotes a value, which may be a secret.
import { parse } from "dotenv";

export interface Entry {
  name: string;
  value: string;
  /** Its first and last line, counted from 0. */
  first: number;
  last: number;
  /** What followed the value on its line. */
  comment: string;
}

export interface Parsed {
  lines: string[];
  entries: Entry[];
  problems: { line: number; fix: string; fixZh: string }[];
}

const ASSIGNMENT =
  /^(?:export\s+)?([A-Za-z_][\w.-]*)\s*(?:[=＝]|(?=[:：])(?<=_\w*\s*)(?::\s|：))(.*)$/s;
const ANOTHER_SETTING = /^\s*(?:export\s+)?[A-Z][A-Z0-9]*_\w*\s*[=＝]/;
const INVISIBLE = /[\u200b\u2060\ufeff\u200e\u200f\u202a-\u202e]/g;
/** Editors that curl quotes often curl only one of the pair. */
const QUOTES = ['"“”„＂', "'‘’＇", "`"];

const NOT_TEXT = {
  line: 1,
  fix: "the file is not UTF-8. Save it as UTF-8.",
  fixZh: "文件不是 UTF-8 编码。请另存为 UTF-8。",
};

export function parseEnv(text: string): Parsed {
  const lines = text.replace(INVISIBLE, "").split(/\r\n|\r|\n/);
  const parsed: Parsed = { lines, entries: [], problems: [] };
  for (let first = 0; first < lines.length; first++) {
    const line = (lines[first] ?? "").trimStart();
    if (line === "" || /^[#＃]/.test(line)) continue;
    const [, name, rest = ""] = ASSIGNMENT.exec(line) ?? [];
    const problem = (fix: string, fixZh: string): number =>
      parsed.problems.push({ line: first + 1, fix, fixZh });
    if (line.includes("\0")) return { lines, entries: [], problems: [NOT_TEXT] };
    if (!name) {
      problem(
        "this is not a setting. Write it as NAME=value, or start it with #.",
        "这不是一项设置。请写成 NAME=value，或在行首加 #。",
      );
      continue;
    }
    const read = readValue(rest, lines, first);
    if (!read) {
      problem(
        `the quotes of ${name} do not enclose its value. Write it as ${name}="value".`,
        `${name} 的引号没有包住它的值。请写成 ${name}="value"。`,
      );
    } else if (/[\ufffd\0]/.test(read.value)) {
      problem(
        `${name} holds characters that cannot be read. Save the file as UTF-8.`,
        `${name} 含有无法读取的字符。请把文件另存为 UTF-8。`,
      );
    } else {
      const last = first + read.extraLines;
      parsed.entries.push({ name, value: read.value, comment: read.comment, first, last });
      first = last;
    }
  }
  return parsed;
}

interface Value {
  value: string;
  comment: string;
  extraLines: number;
}

function readValue(rest: string, lines: string[], first: number): Value | undefined {
  const opening = rest.trimStart().charAt(0);
  const quotes = opening && QUOTES.find((family) => family.includes(opening));
  if (!quotes) {
    // As in a shell, `#` starts a comment only after a space.
    const cut = rest.search(/\s[#＃]/);
    const [value, comment] = cut < 0 ? [rest, ""] : [rest.slice(0, cut), rest.slice(cut)];
    return { value: decode(value.trim()), comment, extraLines: 0 };
  }
  let text = rest.trimStart().slice(1);
  for (let extraLines = 0; ; extraLines++) {
    const closed = closeQuote(text, opening) ?? closeQuote(text, quotes);
    if (closed) {
      // Curly quotes are no quotes to dotenv, and what they hold has no escapes.
      const value = "\"'`".includes(opening) ? decode(closed.body, opening) : closed.body;
      return { value, comment: closed.comment, extraLines };
    }
    // A forgotten quote must not swallow the settings below it.
    const next = lines[first + 1 + extraLines];
    if (next === undefined || ANOTHER_SETTING.test(next)) return undefined;
    text += `\n${next}`;
  }
}

function closeQuote(text: string, quotes: string): { body: string; comment: string } | undefined {
  const closing = new RegExp(`[${quotes}]([^\\S\\n]*(?:[#＃][^\\n]*)?)$`).exec(text);
  return closing ? { body: text.slice(0, closing.index), comment: closing[1] ?? "" } : undefined;
}

/** dotenv would cut `ab#cd` and `"a"b#c"` at the `#`, and lose the lines after a stray quote. */
function decode(body: string, quote = ""): string {
  const isMisread = body.includes(quote) && /[#\n\u2028\u2029]/.test(body);
  return isMisread ? body : (parse(`VALUE=${quote}${body}${quote}`).VALUE ?? body);
}

/** A line that reads back as exactly this value, if there is one. */
export function formatEntry(name: string, value: string): string | undefined {
  if (/^[\w@%+=:,./-]*$/.test(value)) return `${name}=${value}`;
  const quote = ["'", '"', "`"].find((mark) => {
    const { entries, problems } = parseEnv(`${name}=${mark}${value}${mark}`);
    return !value.includes(mark) && problems.length === 0 && entries[0]?.value === value;
  });
  return quote && `${name}=${quote}${value}${quote}`;
}
