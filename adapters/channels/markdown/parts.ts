import type { Outgoing } from "../../../core/ports/channel.ts";
import { splitMarkdown } from "./split.ts";

/** The file goes first, by itself. Then come the words, with the footer and buttons on the last. */
export function splitAfterFile(
  { file, text, ...ending }: Outgoing,
  fits: (markdown: string) => boolean,
): Outgoing[] {
  const texts = splitMarkdown(text, fits);
  const hasWords = texts.length > 0 || ending.footer || ending.buttons?.length || !file;
  const last = hasWords ? [{ text: texts.pop() ?? "", ...ending }] : [];
  return [...(file ? [{ text: "", file }] : []), ...texts.map((it) => ({ text: it })), ...last];
}
