// An organisation's content check can refuse a message for an email address or a phone number.
import type { Outgoing } from "../../../core/ports/channel.ts";

const NOTE = {
  en: "Feishu's content check refused this message, so addresses and phone numbers are masked.",
  zh: "飞书的内容审核拒绝了这条消息，因此其中的邮箱和电话号码已被遮盖。",
};

function mask(text: string): string {
  return text
    .replace(/(?<![\w.+-])(\w)[\w.+-]*@(?=[\w-]+\.[a-z])/gi, "$1•••(at)")
    .replace(/(?<![\d.])(1[3-9]\d)[ -]?\d{4}[ -]?(\d{4})(?!\d)/g, "$1••••$2")
    .replace(/(\+\d{1,3})[\d -]{5,12}(\d{3})(?!\d)/g, "$1••••$2");
}

/** With a note in the text's own language. Undefined if there is nothing to mask. */
export function masked(part: Outgoing): Outgoing | undefined {
  const text = mask(part.text);
  const buttons = part.buttons?.map((row) => row.map((it) => ({ ...it, label: mask(it.label) })));
  if (text === part.text && JSON.stringify(buttons) === JSON.stringify(part.buttons)) return;
  const note = NOTE[/\p{Script=Han}/u.test(text) ? "zh" : "en"];
  return { text, buttons, footer: [note, part.footer].filter(Boolean).join("\n") };
}
