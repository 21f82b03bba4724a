// What a run may read and write without a question, and whether it may ask for the network. The
// runner puts it together from the features' parts. The agent's sandbox holds commands to it, and
// the gate holds file tools to it.

/** All paths are absolute, with links resolved. Where two lists disagree, the deeper path wins. */
export interface Scope {
  /** Commands run in the agent's own sandbox. Without one, those that may write are asked about. */
  sandboxed: boolean;
  /** Beside the system's programs, it reads only what is `shown`. */
  narrow: boolean;
  shown: string[];
  hidden: string[];
  /** What a checkpoint holds. */
  writes: string[];
  /** Inside `writes`: what the checkpoint leaves out, and what is later run outside the sandbox. */
  readOnly: string[];
  /** `asks`: each new host is a question. */
  network: "asks" | "none";
}

/** A feature's say in a run's scope. */
export interface ScopePart {
  shown?: string[];
  hidden?: string[];
  /** Files and folders that are later run with nobody asked, also those that do not exist yet. */
  executed?: string[];
}

/** A command that would not work in the sandbox, and so is not tried there. */
export interface Outside {
  /** It needs no question, because it only looks, or asks its own. */
  unasked?: boolean;
  /** What runs in its place. */
  command?: string;
}
