// Reads a command as a phone types it: capitalised, with a full stop, at full width, or with its
// words joined on in Chinese. Commands are read here and nowhere else.

export interface Typable {
  name: string;
  aliases?: string[];
  /** With TEXT, WORDS, WHAT or VALUE in it, the arguments are free text and arrive as typed. */
  usage?: string;
}

/** A Chinese keyboard gives ／ or 、 for the slash. */
const OPENING = /^[\s\u200b-\u200f\ufeff]*[/／、] ?([\w-]+)/;
/** `/todo/inbox.md` and `/diff.txt` are paths. */
const PATH = /^(?:[/\\@]|\.\w)/;
const SEPARATOR = /^(?:[:：,，;；、]|[.。!！?？…~～]+(?=\s|$|\P{ASCII}))?\s*/u;
const CLOSING = new Set(".。!！?？…~～,，;；");
const FREE_TEXT = /\b(?:TEXT|WORDS|WHAT|VALUE)\b/;
/** Longer than any command's name. */
const HEAD = 64;

function narrowed(text: string): string {
  return text.replace(/[０-９Ａ-Ｚａ-ｚ＃]/g, (sign) => sign.normalize("NFKC"));
}

/** `3.` is 3 and `Default` is the keyword `default`, but `..` and `Shop` stay as they are. */
function tidy(args: string, usage: string): string {
  let end = args.length;
  while (CLOSING.has(args.charAt(end - 1))) end -= 1;
  const endsInWord = /[\p{L}\p{N}]/u.test(args.charAt(end - 1));
  const keywords = new Set(usage.match(/\b[a-z]+\b/g));
  return narrowed(endsInWord ? args.slice(0, end) : args).replace(/^[a-z]+(?=\s|$)/i, (word) =>
    keywords.has(word.toLowerCase()) ? word.toLowerCase() : word,
  );
}

export function readCommand<Command extends Typable>(
  text: string,
  commands: Command[],
): { command: Command; args: string } | undefined {
  const [opening, typed = ""] = OPENING.exec(narrowed(text.slice(0, HEAD))) ?? [];
  const name = typed.toLowerCase();
  const command = commands.find((it) => it.name === name || it.aliases?.includes(name));
  if (!opening || !command) return undefined;
  const rest = text.slice(opening.length);
  const { usage } = command;
  // `/clear按钮坏了` speaks of a button. A command that takes no words has none joined on.
  if (PATH.test(rest) || (!usage && /^(?![吧啊呀哦]\P{L}*$|一下\P{L}*$)\p{L}/u.test(rest)))
    return undefined;
  const args = rest.replace(SEPARATOR, "").trim();
  return { command, args: FREE_TEXT.test(usage ?? "") ? args : tidy(args, usage ?? "") };
}
