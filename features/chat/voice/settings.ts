import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPEECH_PAUSE: setting.duration("How long a voice message waits for one more to join it.", "3s"),
};
