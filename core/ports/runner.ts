import type { Run } from "../kernel/index.ts";

/** Work begins with `kernel.runs.enqueue`. This is what else features may ask of the runner. */
export interface Runner {
  /** Resolves when the run has ended, however long it waits or is held on the way. */
  ended(run: number): Promise<Run>;
  /** Ends a run in any state as `stopped`, with the runs that it asked for if it is a job. */
  stop(run: number): Promise<void>;
  /** Tells the agent something at the start of the lane's next turn. Keep it short. */
  note(lane: string, text: string): void;
  /** Whether something that one of the lane's turns started is still running in the background. */
  hasBackground(lane: string): boolean;
  /** Warm processes are replaced before their next turn, so that instructions are read anew. */
  renew(): void;
  /** No session is taken up again that served one of these runs, or heard a text that fits. */
  forget(runs: number[], fits: (text: string) => boolean): Promise<void>;
  /** No run starts until the returned function is called. Those under way go on. */
  pause(): () => void;
  /** Why background work on the default profile cannot start now, if it cannot. */
  blocked(priority: Run["priority"]): string | undefined;
  /** The place's copy of a file that a run names, for agents that work on another machine. */
  readFile(run: number, path: string): Promise<Uint8Array>;
}

/** How a program under a run reaches the gateway. */
export interface SpotterCommand {
  command: string;
  args: string[];
  env: Record<string, string>;
}
