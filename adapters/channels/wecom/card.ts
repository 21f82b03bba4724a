// Buttons, as a template card below the words. A card has six buttons and a few characters for each,
// so the words keep their numbered options, and a label begins with its option's number.
import type { EventMessage, TemplateCard } from "@wecom/aibot-node-sdk";
import type { IncomingTap, Outgoing } from "../../../core/ports/channel.ts";
import { plainWords } from "../markdown/index.ts";
import { clip } from "../width.ts";
import { addressOf } from "./incoming.ts";

const MOST_BUTTONS = 6;
const LABEL_LENGTH = 10;
const TITLE_LENGTH = 26;
const STYLES = { primary: 1, plain: 2, danger: 3 };

/** The part that follows a message's words, if it has buttons. Its text is plain. */
export function cardPart({ text, buttons = [] }: Outgoing): Outgoing[] {
  const shown = buttons.flat().slice(0, MOST_BUTTONS);
  if (shown.length === 0) return [];
  const [title = ""] = plainWords({ text: text.slice(0, 500) })
    .trim()
    .split("\n");
  return [{ text: clip(title, TITLE_LENGTH).toWellFormed(), buttons: [shown] }];
}

/** The same for every try at a part, and WeCom takes each only once. */
export function taskOf(key: string): string {
  return key.replace(/[^\w-]/g, "-");
}

export function buttonCard({ text, buttons = [] }: Outgoing, task: string): TemplateCard {
  return {
    card_type: "button_interaction",
    task_id: task,
    main_title: { title: text },
    button_list: buttons.flat().map(({ label, data, style }, index) => ({
      text: clip(`${index + 1}. ${label}`, LABEL_LENGTH).toWellFormed(),
      key: data,
      style: STYLES[style ?? "plain"],
    })),
  };
}

/** What a tapped card turns into. */
export function noticeCard(task: string, title: string): TemplateCard {
  // WeCom takes no notice that leads nowhere.
  const card_action = { type: 1 as const, url: "https://work.weixin.qq.com" };
  return { card_type: "text_notice", task_id: task, main_title: { title }, card_action };
}

export function readTap(message: EventMessage): IncomingTap | undefined {
  type Fields = { event_key?: string; task_id?: string };
  // WeCom nests the fields that its SDK's types put at the top.
  const event = message.event as Fields & { template_card_event?: Fields };
  const { event_key: data, task_id: messageId } = event.template_card_event ?? event;
  if (!data || !messageId) return undefined;
  const { userid } = message.from;
  const from = { id: userid, name: userid };
  return {
    kind: "tap",
    key: `tap:${message.msgid}`,
    from,
    at: addressOf(message),
    messageId,
    data,
  };
}
