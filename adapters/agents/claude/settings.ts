import { setting } from "../../../core/ports/settings.ts";
import { agentSettings } from "../settings.ts";

export const settings = {
  SPOTTER_CLAUDE_BIN: setting.text(
    "Claude Code's executable. Default: the one on PATH, else the one from its npm package.",
  ),
  ...agentSettings,
};
