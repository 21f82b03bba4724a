// The writable set is the restorable set. Checkpoints say here what they hold, and the runner lets
// unasked work write that and nothing else.
import type { Run } from "../kernel/index.ts";

/** All paths are absolute, with links resolved. */
export interface Coverage {
  /**
   * What a checkpoint holds: the run's directory, then the workspace and a git folder that lies
   * outside it, where those can be kept. Empty with no checkpoint: nothing may be written unasked.
   */
  directories: string[];
  /** Files and folders inside those that are left out, and so read-only to unasked work. */
  readOnly: string[];
}

export const NO_COVERAGE: Coverage = { directories: [], readOnly: [] };

export interface Restorable {
  /** As the last look found it. It scans nothing, so a process can be started with it. */
  expected(directory: string): Coverage;
  /**
   * Saves the present state before a call that can write, and says what is held. It may differ from
   * what was expected. Asking again for a call that is under way costs nothing. With no call, as
   * for an agent that announces none, the whole attempt counts as one. Never rejects.
   */
  keep(run: Run, call?: string): Promise<Coverage>;
  /**
   * That call has ended, or waits for a person: what is written from here on is someone else's,
   * and `/undo` leaves it. A call that is allowed after a wait needs `keep` again.
   */
  release(run: Run, call: string): void;
  /** Afterwards no checkpoint holds a version of a file under `folder` whose text fits. */
  forget?(folder: string, fits: (text: string) => boolean): Promise<void>;
}
