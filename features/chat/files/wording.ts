import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  notReceived: (name: string, reason: string) => `⚠️ ${name} did not arrive. ${reason}`,
  unreadable: (parts: string) =>
    `⚠️ I cannot read this part of your message: ${parts}. If it matters, send it as text, a picture or a file.`,
  quote: "the quoted message",
  noDownloads: "This chat cannot pass files on.",
  masked: "Text in it that looks like a key or a password was replaced with [secret].",
};

const zh: typeof en = {
  notReceived: (name, reason) => `⚠️ 没能收到 ${name}。${reason}`,
  unreadable: (parts) =>
    `⚠️ 这条消息里有我读不到的部分：${parts}。如果需要，请改用文字、图片或文件发送。`,
  quote: "引用的消息",
  noDownloads: "这个聊天渠道不能传文件。",
  masked: "其中疑似密钥或密码的内容已替换为 [secret]。",
};

export const wording: Wording<typeof en> = { en, zh };
