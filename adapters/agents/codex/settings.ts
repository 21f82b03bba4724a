import { setting } from "../../../core/ports/settings.ts";
import { agentSettings } from "../settings.ts";

export const settings = {
  SPOTTER_CODEX_BIN: setting.text("Codex's executable.", "codex"),
  ...agentSettings,
};
