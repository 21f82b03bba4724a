// For apps that keep a leading slash for their own commands.
import type { IncomingMessage } from "../../core/ports/channel.ts";

type Content = Pick<IncomingMessage, "attachments" | "forwarded" | "quoted" | "unreadable">;

/** `!status` is `/status`, and a call with no words asks for help. */
export function typedText(
  words: string,
  { attachments, forwarded, quoted, unreadable }: Content,
): Pick<IncomingMessage, "text" | "expectsMore"> {
  const text = words.trim().replace(/^[!！](?=[a-z])/i, "/");
  if (text) return { text };
  if (!forwarded && !quoted && !unreadable && attachments.length === 0) return { text: "/help" };
  return { text, expectsMore: attachments.some(({ kind }) => kind !== "voice") };
}
