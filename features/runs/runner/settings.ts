import { setting, type Values } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_PERMISSIONS: setting.choice(
    "What owners' runs may do unasked.",
    ["ask", "edits", "full"],
    "edits",
  ),
  SPOTTER_AGENT: setting.text("The agent or profile that work runs on by default.", "claude"),
  SPOTTER_MODEL: setting.text("The default agent's model. Unset: the agent's own choice."),
  SPOTTER_HOUSEKEEPING_MODEL: setting.text("The model for Spotter's own work. Unset: a cheap one."),
  SPOTTER_MAX_RUNS: setting.number("Runs at work at once.", { min: 1, max: 1000, whole: true }, 4),
  SPOTTER_WARM_PROCESSES: setting.number(
    "Idle agent processes that are kept warm.",
    { min: 0, max: 1000, whole: true },
    4,
  ),
  SPOTTER_WARM_TIME: setting.duration("How long an idle agent process is kept.", "30m"),
  SPOTTER_APPROVAL_WAIT: setting.duration(
    "How long a process is kept for an unanswered question. The question itself waits for ever.",
    "5m",
  ),
  SPOTTER_SILENCE: setting.duration("A run that is silent for this long is reported.", "10m"),
  SPOTTER_STALE_AFTER: setting.duration("An order delayed for longer is not run unasked.", "1h"),
  SPOTTER_RETRY_WAIT: setting.duration(
    "The first wait after an overload or a rate limit; each further one is four times as long.",
    "20s",
  ),
};

export type Settings = Values<typeof settings>;
