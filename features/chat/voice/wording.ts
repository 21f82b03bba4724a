import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Add a short spoken reply to each answer",
  silence: "🎤 I heard no words in that, so nothing was started.",
  unusable: (reason: string) => `🎤 I cannot use that recording. ${reason}`,
  none: "🎤 No speech recognition is set up yet.",
  failed: "🎤 I could not transcribe that:",
  how: "The recording is kept for /retry. For free recognition on this computer, type “run `spotter voice install`” to me. Or set `SPEECH_URL` or `SPEECH_COMMAND` in `.env`, and restart.",
  quoteUnheard: "🎤 I got no words from the quoted voice message.",
  retry: "Retry",
  notKept: "🎤 That recording has been heard already, or is too old to be kept.",
  wasSpoken: "🎤 This is hard to undo, and the order was spoken. I heard:",
  on: "Spoken replies are on. /voice off ends them.",
  off: "Spoken replies are off. /voice on starts them.",
  usage: "Send /voice on or /voice off.",
  noSpeaker: "Nothing can speak yet. Set SPEECH_URL or SPEECH_REPLY_COMMAND in .env, and restart.",
  notSpoken: (reason: string) => `🔇 The reply could not be spoken. ${reason}`,
};

const zh: typeof en = {
  about: "为每条回答附上简短的语音",
  silence: "🎤 没有听到说话声，所以什么也没做。",
  unusable: (reason) => `🎤 这段录音无法使用。${reason}`,
  none: "🎤 还没有配置语音识别。",
  failed: "🎤 这段语音没能识别：",
  how: "录音已保留，可用 /retry 重试。想在这台电脑上免费识别，请打字告诉我“运行 `spotter voice install`”；也可以在 `.env` 里设置 `SPEECH_URL` 或 `SPEECH_COMMAND` 后重启。",
  quoteUnheard: "🎤 引用的那条语音没能识别出文字。",
  retry: "重试",
  notKept: "🎤 这段录音已经识别过，或已过期删除。",
  wasSpoken: "🎤 这一步难以撤销，而指令来自语音。我听到的是：",
  on: "语音回复已开启。发送 /voice off 关闭。",
  off: "语音回复已关闭。发送 /voice on 开启。",
  usage: "请发送 /voice on 或 /voice off。",
  noSpeaker: "还没有配置语音合成。请在 .env 里设置 SPEECH_URL 或 SPEECH_REPLY_COMMAND 后重启。",
  notSpoken: (reason) => `🔇 没能生成语音回复。${reason}`,
};

export const wording: Wording<typeof en> = { en, zh };
