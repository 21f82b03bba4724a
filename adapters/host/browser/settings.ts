import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_BROWSER_BIN: setting.text(
    "The browser for `/preview`. Default: Chrome, Chromium or Edge, where it is usually installed.",
  ),
};
