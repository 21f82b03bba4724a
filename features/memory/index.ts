// Memory: the workspace, with its notes and to-do lists, the search over them, and the day's facts.
export { selfReview, skillTrial } from "./marks.ts";
export type { WorkspaceFile } from "./notes/browse.ts";
export type { Corrections } from "./notes/corrections.ts";
export {
  archiveNote,
  archiveScratch,
  expiredScratch,
  outsideNotes,
  overCap,
} from "./notes/layout.ts";
export { essence } from "./search/terms.ts";
export { addDays, daysBetween } from "./todo/dates.ts";
export { LISTS, readTodos, type Todo } from "./todo/parse.ts";
export { filesUnder, readText, writeWhole } from "./workspace/files.ts";
export type { Workspace } from "./workspace/index.ts";
export { installStarter, isAdopted } from "./workspace/starter.ts";
