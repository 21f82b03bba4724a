import { setting } from "../../../core/ports/settings.ts";

const COUNT = { min: 1, max: 10_000_000, whole: true };

export const settings = {
  SPOTTER_MESSAGE_LENGTH: setting.number("Characters in one message.", COUNT, 200_000),
  SPOTTER_MESSAGES_PER_MINUTE: setting.number("Messages from one person in a minute.", COUNT, 120),
  SPOTTER_QUEUE_DEPTH: setting.number("Messages that may wait in one conversation.", COUNT, 200),
};
