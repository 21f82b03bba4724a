export type { WorkspaceFile } from "./browse.ts";
export { openCorrections } from "./corrections.ts";
export { createMemory } from "./feature.ts";
export { openSearch, plainHits } from "./finding.ts";
export { openForgotten } from "./forgotten.ts";
export { createKeeper, type Keeper } from "./keeper.ts";
export {
  archiveNote,
  archiveScratch,
  CAPS,
  expiredScratch,
  outsideNotes,
  overCap,
} from "./layout.ts";
export { privateFolders } from "./privacy.ts";
