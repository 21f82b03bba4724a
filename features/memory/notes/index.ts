export type { WorkspaceFile } from "./browse.ts";
export { openCorrections } from "./corrections.ts";
export { archiveNote, archiveScratch, expiredScratch, outsideNotes, overCap } from "./layout.ts";
