import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_KEEP_AWAKE: setting.choice(
    "When the machine is kept from idle sleep: on mains power and during runs, during runs only, or never.",
    ["mains", "runs", "off"],
    "mains",
  ),
};
