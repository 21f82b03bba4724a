/** Where things are. Every path is absolute. */
export interface Home {
  root: string;
  envFile: string;
  rulesFile: string;
  /** Private to the gateway; a feature keeps its files in a folder of its own here. */
  state: string;
  ledger: string;
  socket: string;
  logFile: string;
  releases: string;
  workspace: string;
  /** The workspace is the user's own directory: nothing in it changes without consent. */
  adopted: boolean;
  /** The running program's folder, with `dist/`, the starter workspace and the recipes. */
  program: string;
  /** The checkout that a restart builds. */
  source: string;
}
