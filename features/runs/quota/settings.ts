import { setting } from "../../../core/ports/settings.ts";

const DOLLARS = { min: 0, max: 1_000_000 };

export const settings = {
  SPOTTER_DAILY_BUDGET: setting.number("Dollars a day for all work. Unset: no limit.", DOLLARS),
  SPOTTER_RUN_BUDGET: setting.number("Dollars for one run. Unset: no limit.", DOLLARS),
  SPOTTER_BUDGET_RESERVE: setting.number(
    "Percent of the daily budget that background work cannot spend.",
    { min: 0, max: 100 },
    25,
  ),
  SPOTTER_HOUSEKEEPING_BUDGET: setting.number("Dollars a day for Spotter's own work.", DOLLARS, 1),
};
