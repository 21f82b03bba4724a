import type { Language } from "../kernel/index.ts";

/** How a checkout's content differs from the running release's. */
export interface Difference {
  /** Both name content, and never change: building `tree` builds exactly what `patch` shows. */
  base: string;
  tree: string;
  patch: string;
  /** The running build was older than the source beside it, so `patch` may lack something. */
  inexact?: boolean;
}

export type Step = "packages" | "lint" | "types" | "build" | "tests" | "nearest" | "boot" | "data";

/** What became of the test files that lie nearest to a change. */
export interface Tested {
  passed: string[];
  /** There was no time for them. */
  late: string[];
  /** They fail without the change too. */
  failing: string[];
}

/** A candidate failed this step. The message is what the step printed. */
export class StepFailure extends Error {
  constructor(
    readonly step: Step,
    message: string,
  ) {
    super(message);
  }
}

/** Built versions of the gateway. Nothing here changes what is running. */
export interface Releases {
  /** Stores the running release's source, which differences are taken from. Once is enough. */
  note(): Promise<void>;
  /** Makes the running release independent of the checkout, if it is not yet. */
  seal(): Promise<void>;
  /** Gives the checkout's path. An install from a package gets one now, if it has none. */
  checkout(): Promise<string>;
  /** Merges the newest version into the checkout. Says whether there was anything new. */
  update(from: string | undefined): Promise<boolean>;
  /** Commits in the checkout what the running release has changed since the last good one. */
  commit(): Promise<void>;
  /** Nothing if the checkout is what is running, or there is none. */
  difference(): Promise<Difference | undefined>;
  /** Runs none of the candidate's code. False if that cannot be done without an install. */
  checkTypes(tree: string): Promise<boolean>;
  /** Gives the name of a release that has passed every step, or rejects with a StepFailure. */
  build(
    tree: string,
    onStep: (step: Step) => void,
    signal: AbortSignal,
  ): Promise<{ release: string; tested: Tested }>;
  /** Whether that release's code can reach the channel's service now. Unset: it has no such service. */
  reaches(release: string, channel: string): Promise<boolean | undefined>;
  /** Removes all releases but these, and the packages that none of them uses. */
  prune(keep: () => (string | undefined)[]): Promise<void>;
}

export interface Standing {
  good: string;
  earlier: string[];
  /** The release on probation, and the milliseconds that it has to answer a message. */
  trial?: { release: string; patience: number };
  /** The latest one. It has no reason if it was asked for. */
  rollback?: { from: string; to: string; at: number; reason?: string };
}

/** The process that keeps the gateway running. */
export interface Supervisor {
  /** The name of the running release. */
  readonly release: string;
  /** Nothing if the gateway was started without one. */
  standing(): Standing | undefined;
  tell(
    report:
      | { type: "busy" | "answers" | "passed" | "restart" | "rollback" }
      | { type: "failed"; reason: string }
      | { type: "swap"; release: string; patience: number },
  ): void;
}

/** What a gateway needs of its machine to replace itself. */
export interface SelfHost {
  releases: Releases;
  supervisor: Supervisor;
  /** Why a gateway started on `.env` as it is now would be of no use in that channel. */
  settingsFaults(channel: string, language: Language): Promise<string>;
}
