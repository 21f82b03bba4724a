// Fetches what a message only points to. It runs after the acknowledgement, which has 3 seconds.

import type { IncomingMessage } from "../../../core/ports/channel.ts";
import { unreadablePart } from "../wording.ts";
import type { Api } from "./api.ts";
import { type Content, readContent } from "./content.ts";
import { readItems } from "./message.ts";
import { FeishuError, isRefusal } from "./refusal.ts";

const NOTHING: Content = { text: "", attachments: [], unreadable: [] };

async function fetchItems(api: Api, id: string): Promise<unknown[] | undefined> {
  const get = async (card_msg_content_type?: string): Promise<unknown[] | undefined> => {
    const query = { card_msg_content_type };
    return (await api.call<{ items?: unknown[] }>(`GET im/v1/messages/${id}`, { query })).items;
  };
  // Unless it is asked for, a card comes back as a request to upgrade the client. But Feishu fails
  // on some cards in forwards, and the other messages can still be had.
  return get("raw_card_content").catch((error) => {
    if (isRefusal(error, "wait")) return get();
    throw error;
  });
}

async function fetchContent(api: Api, id: string): Promise<Content> {
  const items = await fetchItems(api, id);
  const messages = readItems(items).filter(({ type }) => type !== "merge_forward");
  const people = [...new Set(messages.flatMap(({ person }) => person ?? []))];
  const contents = messages.map((message) => {
    // A forwarded message's files belong to the forward.
    const content = readContent({ ...message, id });
    if (!message.within) return content;
    const { text, attachments } = content;
    const speaker = message.person ? `Person ${people.indexOf(message.person) + 1}` : "Bot";
    const files = attachments.map(({ kind, name }) => `[${name ?? kind}]`);
    return { ...content, text: `${speaker}: ${[text, ...files].join(" ").trim()}` };
  });
  return {
    text: contents.map(({ text }) => text).join("\n"),
    attachments: contents.flatMap(({ attachments }) => attachments),
    unreadable: contents.flatMap(({ unreadable }) => unreadable),
  };
}

/** What is recalled or hidden from the bot has no content; the order around it still goes ahead. */
function fetchIfThere(api: Api, id: string): Promise<Content> {
  return fetchContent(api, id).catch((error) => {
    if (!(error instanceof FeishuError) || error.passing) throw error;
    return NOTHING;
  });
}

export async function expand(api: Api, message: IncomingMessage): Promise<IncomingMessage> {
  const { quoted, detail } = message;
  const [quote, forward] = await Promise.all([
    quoted ? fetchIfThere(api, quoted.id) : NOTHING,
    detail ? fetchIfThere(api, message.id) : NOTHING,
  ]);
  const unreadable = [
    ...(message.unreadable ?? []),
    // A quote of which nothing can be read is named as a whole.
    ...(quote.text || quote.attachments.length > 0 ? quote.unreadable : []),
    ...(detail && !forward.text ? [unreadablePart("forward")] : forward.unreadable),
  ];
  return {
    ...message,
    ...(quoted && { quoted: { id: quoted.id, text: quote.text, attachments: quote.attachments } }),
    ...(detail ? { forwarded: forward.text || undefined, attachments: forward.attachments } : {}),
    ...(unreadable.length > 0 && { unreadable }),
  };
}
