// Reads a command as a phone types it: capitalised, with a full stop, at full width, or with its
// words joined on in Chinese. Commands are read here and nowhere else.

import { nameOn, type Offered } from "../../../core/domain/index.ts";

/** A Chinese keyboard gives ／ or 、 for the slash. */
const OPENING = /^[\s\u200b-\u200f\ufeff]*[/／、] ?([\w-]+)/;
/** `/todo/inbox.md` and `/diff.txt` are paths. */
const PATH = /^(?:[/\\@]|\.\w)/;
const SEPARATOR = /^(?:[:：,，;；、]|[.。!！?？…~～]+(?=\s|$|\P{ASCII}))?\s*/u;
const CLOSING = new Set(".。!！?？…~～,，;；");
/** With one of these in a usage, the arguments are free text and arrive as typed. */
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

export function readCommand(
  text: string,
  actions: Offered<"chat">[],
): { action: Offered<"chat">; args: string } | undefined {
  const [opening, typed = ""] = OPENING.exec(narrowed(text.slice(0, HEAD))) ?? [];
  const name = typed.toLowerCase();
  const action = actions.find(
    (it) => nameOn("chat", it) === name || it.chat.aliases?.includes(name),
  );
  if (!opening || !action) return undefined;
  const rest = text.slice(opening.length);
  const { usage } = action.chat;
  // `/clear按钮坏了` speaks of a button. A command that takes no words has none joined on.
  if (PATH.test(rest) || (!usage && /^(?![吧啊呀哦]\P{L}*$|一下\P{L}*$)\p{L}/u.test(rest)))
    return undefined;
  const args = rest.replace(SEPARATOR, "").trim();
  return { action, args: FREE_TEXT.test(usage ?? "") ? args : tidy(args, usage ?? "") };
}
