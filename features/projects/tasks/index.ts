// Work that is handed to background runs: delegation, the board, and guests' feedback.

export { failedTasks } from "./failures.ts";
export { createTasks, type TaskSummary } from "./feature.ts";
export { settings } from "./settings.ts";
