// The words that several channels share.
import type { Language } from "../../core/kernel/index.ts";
import { reasonsFrom } from "../../core/ports/reason.ts";
import type { Wording } from "../../core/ports/wording.ts";

/** A chat service's name, as it stands inside a sentence. */
export type Service = Wording<string>;

const en = {
  nameOf: (service: Service) => service.en,
  unreachable: (service: string, cause: string, proxy: string) =>
    `${service} cannot be reached (${cause}). Check the network, or set ${proxy}.`,
  rateLimit: "Waiting for the chat service's rate limit.",
  notStored: (service: string, cause: string) =>
    `${service}'s messages cannot be stored (${cause}). They wait in memory.`,
  keepsNothing: (service: string) => `${service} does not keep messages for a bot that is offline.`,
  tooManyMissed: (most: number) => `A chat had over ${most} new messages, and no more were read.`,
  tooLarge: "The file is over 100 MB. Send a link to it.",
  notDownloaded: (cause: string) => `The file could not be downloaded (${cause}). Send it again.`,
  sendAgain: (cause: string) => `${cause} Send the file again.`,
  empty: (file: string, service: string) =>
    `${file} is empty, and ${service} takes no empty files.`,
  overLimit: (file: string, service: string, megabytes: number) =>
    `${file} is over ${service}'s limit of ${megabytes} MB. Compress or split it.`,
  notRead: (file: string, cause: string) => `${file} cannot be read: ${cause}`,
  notKept: (cause: string) => `It cannot be kept for later: ${cause}`,
  editWithFile: "An edit cannot add a file.",
  parts: {
    picture: "a picture",
    voice: "a voice message",
    file: "a file",
    folder: "a folder",
    sticker: "a sticker",
    forward: "forwarded messages",
    other: "content of the type",
  },
};

const zh: typeof en = {
  nameOf: (service) => service.zh,
  unreachable: (service, cause, proxy) =>
    `无法连接${service}（${cause}）。请检查网络，或设置 ${proxy}。`,
  rateLimit: "正在等待聊天服务解除限流。",
  notStored: (service, cause) => `${service}的消息无法保存（${cause}），暂存在内存中。`,
  keepsNothing: (service) => `${service}不会为离线的机器人保留消息。`,
  tooManyMissed: (most) => `有一个聊天的新消息超过 ${most} 条，其余的没有读取。`,
  tooLarge: "文件超过 100 MB。请改发链接。",
  notDownloaded: (cause) => `文件下载失败（${cause}）。请重新发送。`,
  sendAgain: (cause) => `${cause}请重新发送文件。`,
  empty: (file, service) => `${file} 是空文件，${service}不接收空文件。`,
  overLimit: (file, service, megabytes) =>
    `${file} 超过了${service}的 ${megabytes} MB 上限。请压缩或拆分。`,
  notRead: (file, cause) => `无法读取 ${file}：${cause}`,
  notKept: (cause) => `无法保存以供稍后查看：${cause}`,
  editWithFile: "编辑消息时不能添加文件。",
  parts: {
    picture: "图片",
    voice: "语音",
    file: "文件",
    folder: "文件夹",
    sticker: "表情包",
    forward: "转发的聊天记录",
    other: "内容类型",
  },
};

export const shared: Wording<typeof en> = { en, zh };
export const because = reasonsFrom(shared);

/** Names a part of a message that cannot be read. `name` is a file's, or the service's own type. */
export function unreadablePart(kind: keyof typeof en.parts, name?: string): Wording<string> {
  const quoted = name ? ` ${JSON.stringify(name.slice(0, 200).toWellFormed())}` : "";
  const named = (language: Language): string => shared[language].parts[kind] + quoted;
  return { en: named("en"), zh: named("zh") };
}
