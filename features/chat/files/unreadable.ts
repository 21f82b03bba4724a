// A part of a message that cannot be read is named to the agent and to the person. A message with
// nothing else in it costs no turn.

import type { ChatContext } from "../../../core/domain/index.ts";
import type { Kernel } from "../../../core/kernel/index.ts";
import { literal, translated } from "../../../core/ports/wording.ts";
import type { Reading } from "../hooks.ts";
import { wording } from "./wording.ts";

export function nameUnreadable(kernel: Kernel, reading: Reading, context: ChatContext): void {
  const { unreadable = [], quoted, attachments, forwarded, id: replyTo } = reading.message;
  const hasQuote = Boolean(context.quoted || quoted?.text || quoted?.attachments?.length);
  const parts = quoted && !hasQuote ? [...unreadable, translated(wording, "quote")] : unreadable;
  if (reading.outcome || parts.length === 0) return;
  const names = (language: keyof typeof wording): string =>
    new Intl.ListFormat(language).format(new Set(parts.map((part) => part[language])));
  reading.notes.push(`[Not readable here, and the person was told: ${names("en")}.]`);
  const text = wording[context.language].unreadable(literal(names(context.language)));
  kernel.outbox.post({ to: context.at, message: { text }, replyTo });
  if (!reading.text && !forwarded && attachments.length === 0) {
    reading.outcome = "nothing in it can be read";
  }
}
