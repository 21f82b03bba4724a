import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  DESKTOP_NOTIFICATIONS: setting.flag(
    "Offer this computer's screen as the channel desktop.",
    false,
  ),
};
