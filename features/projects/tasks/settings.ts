import { setting } from "../../../core/ports/settings.ts";

export const settings = {
  SPOTTER_TASK_TRIES: setting.number(
    "How often a task's agent may fail its verification before the person is asked.",
    { min: 1, max: 20, whole: true },
    3,
  ),
  SPOTTER_FEEDBACK_PROJECT: setting.text(
    "The project or folder that guests' feedback is about. Default: the workspace.",
  ),
};
