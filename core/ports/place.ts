import type { Readable, Writable } from "node:stream";

export interface Launch {
  /** The program's name or path. A machine that lacks the path looks up its base name. */
  program: string;
  /** Never passed through a shell as text. */
  args: string[];
  directory: string;
  /** Set on top of the place's own environment; `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** What the program needs beside its directory, for a place that confines or is elsewhere. */
  reads?: string[];
  writes?: string[];
  /** In a place that confines: folders that it writes, by the path at which it sees each. */
  substitutes?: Record<string, string>;
  /** URLs that it must reach even in a place without network: its model's. */
  reaches?: string[];
  /** The names of its own sign-in's variables. A place that confines withholds other secrets. */
  keeps?: RegExp;
  /** Text in the command line of each tool call that it starts, to find them if it is killed. */
  callMark?: string;
  /** A variable that names a file of shell, with which it begins each such command line. */
  preambleVariable?: string;
}

export interface Exit {
  code?: number;
  signal?: string;
  /** Why it could not start, or why the link to it was lost. */
  error?: string;
}

/** A process that does not outlive the gateway, even one killed with SIGKILL. */
export interface Launched {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Never rejects. */
  readonly exited: Promise<Exit>;
  /** Ends it and its open tool calls, politely and then by force. Services survive, unless confined. */
  end(): Promise<void>;
}

/** Where agents and commands run: this machine, a sandbox, another machine, a container. */
export interface Place {
  /** Differs between places that do not share sessions, such as two hosts. */
  readonly name: string;
  /** Paths and sessions are this machine's own. */
  readonly sharesFiles: boolean;
  /** It hides this machine's other files from the program. */
  readonly confines?: boolean;
  /** Never throws: a failure to start is in `exited`. */
  launch(launch: Launch): Launched;
  /** Makes a file or folder of this machine readable there, and gives its path there. */
  upload?(path: string, forDirectory?: string): Promise<string>;
  /** The path there of the directory that a launch names, where that can differ. */
  locate?(directory: string): Promise<string>;
  /** Reads a file as the program sees it. Where there is one, `readFile` would be wrong. */
  fetch?(path: string): Promise<Uint8Array>;
}

export type PlaceSetting =
  | { kind: "local" }
  | { kind: "sandbox"; network?: boolean; reads?: string[]; writes?: string[]; reaches?: string[] }
  | {
      kind: "ssh";
      hosts: { host: string; limit?: number }[];
      directory?: string;
      options?: string[];
    }
  | { kind: "wrapper"; command: string[] };

export interface Places {
  /** Resolves once no process of an earlier gateway is left. Call it before the first launch. */
  reap(): Promise<void>;
  sandboxAvailable(): Promise<boolean>;
  /** This machine, with its files read-only where a sandbox is available. */
  readOnly(): Promise<Place>;
  /**
   * `stayAt` is the name of the place that holds the session. Gives `busy` when every fitting
   * host is at its limit. Rejects, naming the fix, rather than run somewhere less confined.
   */
  choose(setting: PlaceSetting, stayAt?: string): Promise<Place | "busy">;
}
