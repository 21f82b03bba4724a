import { setting, type Values } from "../../core/ports/settings.ts";

export const settings = {
  SPEECH_ORDER: {
    ...setting.list("The recognisers to try, in order. Those that are not set up are skipped.", {
      pattern: /^(command|endpoint|local|service)$/,
      expects: "some of command, endpoint, local, service",
      expectsZh: "command、endpoint、local、service 中的一项或几项",
    }),
    fallback: ["command", "endpoint", "local", "service"],
  },
  SPEECH_URL: setting.url("The base of an OpenAI-compatible speech API, with its /v1."),
  SPEECH_API_KEY: setting.secret("That API's key."),
  SPEECH_MODEL: setting.text(
    "Its transcription model. Default: gpt-transcribe at OpenAI; elsewhere whisper-1, then that.",
  ),
  SPEECH_COMMAND: setting.text(
    "A shell line that prints the words in the wav file $1. $2 holds names to expect.",
  ),
  SPEECH_TIMEOUT: setting.duration(
    "How long one back end may take, beyond twice the recording's length.",
    "60s",
  ),
  SPEECH_UNLOAD_AFTER: setting.duration("The local model leaves memory when idle this long.", "5m"),
  SPEECH_REPLY_COMMAND: setting.text(
    "A shell line that speaks the text on stdin, to stdout or into the wav file $1.",
  ),
  SPEECH_REPLY_MODEL: setting.text("The API's model for spoken replies.", "tts-1"),
  SPEECH_REPLY_VOICE: setting.text("The API's voice for spoken replies.", "alloy"),
};

export type SpeechSettings = Values<typeof settings>;
