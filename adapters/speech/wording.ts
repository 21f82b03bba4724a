import { reasonsFrom, WordedError } from "../../core/ports/reason.ts";
import type { Wording } from "../../core/ports/wording.ts";

const en = {
  unknownKind: "It is not audio of a known kind.",
  damaged: (format: string) => `The ${format} is damaged.`,
  tooLong: (minutes: number) => `It is over ${minutes} minutes long. Send it as a file.`,
  needsFfmpeg: (format: string) => `This ${format} recording needs ffmpeg. Install it.`,
  unreachable: "It cannot be reached.",
  notAudio: "What came back is not audio.",
  tooSlow: "It took too long. Raise SPEECH_TIMEOUT.",
  noText: "Its answer holds no text. Check SPEECH_URL.",
  answered: (status: number) => `It answered ${status}.`,
  checkKey: "Check SPEECH_API_KEY.",
  checkUrl: "Check SPEECH_URL, which usually ends in /v1, and the model's name.",
  ended: (how: string | number | null) =>
    `It ended with ${typeof how === "string" ? how : `code ${how}`}.`,
};

export const wording: Wording<typeof en> = {
  en,
  zh: {
    unknownKind: "这不是已知格式的音频。",
    damaged: (format) => `这段 ${format} 音频已损坏。`,
    tooLong: (minutes) => `录音超过 ${minutes} 分钟。请作为文件发送。`,
    needsFfmpeg: (format) => `这段 ${format} 录音需要 ffmpeg，请先安装。`,
    unreachable: "连不上。",
    notAudio: "返回的内容不是音频。",
    tooSlow: "用时过长。请调大 SPEECH_TIMEOUT。",
    noText: "返回的内容里没有文字。请检查 SPEECH_URL。",
    answered: (status) => `服务返回了 ${status}。`,
    checkKey: "请检查 SPEECH_API_KEY。",
    checkUrl: "请检查 SPEECH_URL（通常以 /v1 结尾）和模型名称。",
    ended: (how) => `程序退出了（${how}）。`,
  },
};

export const reasonFor = reasonsFrom(wording);

export function failure(say: (words: typeof en) => string): WordedError {
  return new WordedError(reasonFor(say));
}
