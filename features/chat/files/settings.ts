import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_KEEP_FILES: setting.duration(
    "How long downloads, sent files and unheard voice messages are kept.",
    "7d",
  ),
};
