// What a DingTalk message, or the one that it quotes, holds. Whatever is neither words nor a file
// that can be fetched is named as unreadable. Never throws.
import type { Attachment } from "../../../core/ports/channel.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { unreadablePart } from "../wording.ts";

export interface Quote {
  msgId?: string;
  msgType?: string;
  content?: Content | string;
}

export interface Content {
  text?: string;
  content?: Content | string;
  downloadCode?: string;
  fileName?: string;
  recognition?: string;
  richText?: (Content & { type?: string; msgType?: string; atName?: string; url?: string })[];
  /** A forward's messages: a list, or JSON of one. */
  chatRecord?: unknown;
  summary?: string;
  /** The address of a shared document. */
  biz_custom_action_url?: string;
  repliedMsg?: Quote;
}

export interface Parts {
  text: string;
  attachments: Attachment[];
  unreadable: Wording<string>[];
}

type Forwarded = Content & { msgType?: string; senderName?: string; senderNick?: string };

const KINDS: Record<string, Attachment["kind"]> = {
  picture: "picture",
  audio: "voice",
  video: "file",
  file: "file",
};

function joined(parts: Parts[], gap: string): Parts {
  return {
    text: parts.flatMap(({ text }) => text || []).join(gap),
    attachments: parts.flatMap(({ attachments }) => attachments),
    unreadable: parts.flatMap(({ unreadable }) => unreadable),
  };
}

function listIn(record: unknown): Forwarded[] {
  try {
    const list: unknown = typeof record === "string" ? JSON.parse(record) : record;
    return Array.isArray(list) ? list.filter(Boolean) : [];
  } catch {
    return []; // The caller names the forward as unreadable.
  }
}

function readForward({ chatRecord, summary = "" }: Content): Parts {
  const messages = listIn(chatRecord).map((message) => {
    const parts = readContent(message.msgType ?? "text", message);
    const speaker = message.senderName ?? message.senderNick;
    return speaker && parts.text ? { ...parts, text: `${speaker}: ${parts.text}` } : parts;
  });
  if (messages.length > 0) return joined(messages, "\n");
  // The summary is only the first few lines.
  const text = summary === "[]" ? "" : summary;
  return { text, attachments: [], unreadable: [unreadablePart("forward")] };
}

export function readContent(type: string, content: Content | string | undefined): Parts {
  const parts: Parts = { text: "", attachments: [], unreadable: [] };
  if (typeof content === "string") return { ...parts, text: content };
  if (type === "chatRecord") return readForward(content ?? {});
  const { richText, downloadCode: reference, fileName, recognition: transcript } = content ?? {};
  if (richText) {
    const pieces = richText.map((piece) => {
      if (piece.atName) return { ...parts, text: `@${piece.atName} ` };
      const kind = piece.type ?? piece.msgType ?? (piece.downloadCode ? "picture" : "text");
      const read = readContent(kind, piece);
      const isLink = piece.url && read.text && !read.text.includes(piece.url);
      return isLink ? { ...read, text: `[${read.text}](${piece.url})` } : read;
    });
    return joined(pieces, "");
  }
  if (reference) {
    const name = fileName ?? (type === "video" ? "video.mp4" : undefined);
    return {
      ...parts,
      attachments: [{ kind: KINDS[type] ?? "file", reference, name, transcript }],
    };
  }
  const kind = KINDS[type];
  if (kind && !transcript) return { ...parts, unreadable: [unreadablePart(kind, fileName)] };
  const words = content?.text ?? transcript ?? content?.content ?? content?.biz_custom_action_url;
  if (words) return readContent(type, words);
  return type === "text" ? parts : { ...parts, unreadable: [unreadablePart("other", type)] };
}
