import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_WORKSHOP: setting.choice(
    "What becomes of an agent's change to a skill. `propose` asks an owner after the checks, " +
      "`auto` accepts a change that passes them all, and `off` makes it live at once.",
    ["off", "propose", "auto"],
    "propose",
  ),
};

export type Mode = (typeof settings)["SPOTTER_WORKSHOP"]["fallback"];
