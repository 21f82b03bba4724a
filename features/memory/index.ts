// Memory: the workspace, with its notes and to-do lists, the search over them, and the day's facts.
import type { Base } from "../../core/domain/index.ts";
import type { Schedule } from "../../core/ports/trigger.ts";
import type { Changes } from "../changes/index.ts";
import type { Chat } from "../chat/index.ts";
import type { Runs } from "../runs/index.ts";
import { addBrowsing } from "./notes/browse.ts";
import { createCommitter } from "./notes/committer.ts";
import { type Corrections, openCorrections } from "./notes/corrections.ts";
import { addSearch, openSearch } from "./notes/finding.ts";
import { addForget, type Elsewhere } from "./notes/forget.ts";
import { openForgotten } from "./notes/forgotten.ts";
import { addHousekeeping, NIGHTLY } from "./notes/housekeeping.ts";
import { type AgentMemory, Imports } from "./notes/imports.ts";
import type { Notes } from "./notes/notes.ts";
import { addRecall } from "./notes/recall.ts";
import { addRemember } from "./notes/remember.ts";
import { Snapshots } from "./notes/snapshot.ts";
import { followTurns } from "./notes/turns.ts";
import type { IndexDatabase } from "./search/index.ts";
import { addToday, type ServiceStatus } from "./today/index.ts";
import { addTodos } from "./todo/action.ts";
import { openWorkspace, type Workspace } from "./workspace/index.ts";

export { selfReview, skillTrial } from "./marks.ts";
export type { FoundLine, OpenedFile, WorkspaceFile } from "./notes/browse.ts";
export type { Corrections } from "./notes/corrections.ts";
export { findHits, openSearch, plainHits } from "./notes/finding.ts";
export {
  archiveNote,
  archiveScratch,
  dailyNotes,
  expiredScratch,
  isLasting,
  lastingNotes,
  outsideNotes,
  overCap,
} from "./notes/layout.ts";
export { ownWords, quotesOthers } from "./notes/own-words.ts";
export type { Hit } from "./search/index.ts";
export { essence } from "./search/terms.ts";
export { addDays, daysBetween } from "./todo/dates.ts";
export { LISTS, readTodos, type Todo } from "./todo/parse.ts";
export { filesUnder, readText } from "./workspace/files.ts";
export type { Workspace } from "./workspace/index.ts";
export { installStarter } from "./workspace/starter.ts";

export interface Memory {
  workspace: Workspace;
  corrections: Corrections;
  schedules: Schedule[];
  /** Takes a patch or a commit's subject, and hides the lines that hold what was forgotten. */
  hideForgotten(text: string): string;
}

interface Outside extends Elsewhere {
  openDatabase(path: string): IndexDatabase;
  agentMemory: AgentMemory;
  services(): Promise<ServiceStatus[]>;
}

export function createMemory(
  base: Base,
  {
    runs,
    changes,
    chat,
  }: { runs: Pick<Runs, "runner" | "hooks">; changes: Changes; chat: Pick<Chat, "hooks"> },
  { openDatabase, services, agentMemory, ...elsewhere }: Outside,
): Memory {
  const { kernel, home, timezone } = base;
  const { repository } = changes;
  const workspace = openWorkspace(base, runs.hooks);
  const corrections = openCorrections(kernel, home.workspace);
  const committer = createCommitter(base, workspace, repository, corrections);
  const notes: Notes = {
    workspace,
    repository,
    corrections,
    committer,
    imports: new Imports(base, agentMemory, committer),
    forgotten: openForgotten(kernel, home.workspace),
    snapshots: new Snapshots(home.workspace, () => runs.runner.renew()),
    search: openSearch(home, { open: openDatabase, runs: kernel.runs, timezone }),
  };
  followTurns(base, notes, runs.hooks, chat.hooks);
  addHousekeeping(base, notes, runs);
  addSearch(base, notes);
  addRecall(base, notes, runs.hooks);
  addRemember(base, notes);
  addForget({ ...base, ...notes, ...elsewhere, runner: runs.runner });
  addBrowsing(base, notes);
  addTodos(base, notes.committer);
  addToday(base, services);
  changes.hooks.reverted.add("memory", corrections.followCommit);
  base.lifecycle.push({ stop: notes.search.close });
  return { workspace, corrections, schedules: [NIGHTLY], hideForgotten: notes.forgotten.hide };
}
