// One try at a run. A turn, a command or a job gives an outcome, and `outcomes.ts` records it.
import type { Failure, Message, Question, Run, Usage } from "../../../core/kernel/index.ts";

/** `released`: the process is let go while a question waits. `shutdown`: recovery takes over. */
export type Halt = "stopped" | "superseded" | "released" | "shutdown";

export interface Outcome {
  answer?: string;
  /** A job's whole message. */
  message?: Message;
  failure?: Failure;
  usage?: Usage;
  compacted?: boolean;
  /** The run has an answer that it has not heard yet. */
  unheard?: boolean;
}

export interface Progress {
  text: string;
  tool?: string;
}

export interface Attempt {
  readonly run: Run;
  /** Aborted with a `Halt`. */
  readonly signal: AbortSignal;
  halt(reason: Halt): void;
  /** A sign of life. */
  touch(): void;
  /** Set by a turn whose process can take more while it works. */
  steer?(runs: Run[]): void;
  deliver?(question: Question): boolean;
  readFile?(path: string): Promise<Uint8Array>;
  /** A question of this run was answered while the turn was still going, and nobody waited. */
  unheard?: boolean;
  /** Names a command's process to the gateway. */
  token?: string;
}
