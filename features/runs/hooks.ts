// Where the domains above have a say in a run, in the order in which a run meets them.
import { type Awaitable, type Base, Hook, type Reply } from "../../core/domain/index.ts";
import type { LetterDraft, Run, Work } from "../../core/kernel/index.ts";
import type { Profile, ToolCall } from "../../core/ports/agent.ts";
import type { MenuEntry } from "../../core/ports/channel.ts";
import type { Outside, ScopePart } from "../../core/ports/scope.ts";

/**
 * A kind of run that is the gateway's own code. Its reply goes to `run.to`; what it throws fails
 * the run. After a crash it is run again if the run is `safe`, and asked about otherwise. It may
 * enqueue runs with itself as `parent`, in other lanes, and await `runner.ended` for them.
 */
export type Job = (run: Run, signal: AbortSignal) => Awaitable<Reply>;

/** Among several, `deny` wins over `ask`, and `ask` over `allow`. */
export type Guarding =
  | { decision: "allow" }
  | { decision: "deny"; reason: string }
  /**
   * Asked in `full` too, and not covered by Always. `reason` is Markdown for the approval, and
   * `heading` is for one that the tool's name would not explain.
   */
  | { decision: "ask"; reason: string; heading?: string; destructive?: boolean };

export interface Preparation {
  /** Goes to the agent after the prompt. */
  note?: string;
  /** Added to a command's environment. */
  env?: Record<string, string>;
  /** Files of this machine that the note names: the run may read them unasked, wherever it is. */
  files?: string[];
}

export interface SessionChange {
  kind: "cleared" | "compacted";
  lane: string;
  sessionId: string;
}

export type RunHooks = ReturnType<typeof createRunHooks>;

export function createRunHooks(base: Pick<Base, "kernel" | "log">) {
  const hook = <Args extends unknown[], Result = void>(name: string): Hook<Args, Result> =>
    new Hook(base, `runs.${name}`);
  return {
    /** By the kind of run. */
    jobs: new Map<string, Job>(),
    profiles: hook<[], Record<string, Profile>>("profiles"),
    /** The skills that anyone may name after a slash, and that the services' menus list. */
    skills: hook<[], Awaitable<MenuEntry[]>>("skills"),
    /** A section of the system prompt. Read when a process starts, and frozen for its life. */
    instructions: hook<[Work], Awaitable<string | undefined>>("instructions"),
    /** See `AgentSpec.skillRoots`. Read when a process starts. */
    skillRoots: hook<[], string[]>("skillRoots"),
    /** Before each attempt at an agent's or a command's run. The first text waits for it. */
    prepare: hook<[Run], Awaitable<Preparation | undefined>>("prepare"),
    /** A say in what the work may read and write unasked. Asked before each call: keep it quick. */
    scope: hook<[Work], Awaitable<ScopePart | undefined>>("scope"),
    guard: hook<[Run, ToolCall], Awaitable<Guarding | undefined>>("guard"),
    /** Whether a command must run outside the sandbox. */
    outside: hook<[Run, ToolCall], Awaitable<Outside | undefined>>("outside"),
    /** Each tool call waits for it. An agent that announces no calls waits once, with none. */
    beforeCall: hook<[Run, ToolCall | undefined], Awaitable<void>>("beforeCall"),
    /** Before the person is asked about a run's call. In the question's transaction. */
    beforeQuestion: hook<[Run]>("beforeQuestion"),
    /** Changes the letter with a run's result or failure; `null` sends nothing. In a transaction. */
    present: hook<[LetterDraft, Run], LetterDraft | null>("present"),
    /** In the transaction that ends a run, however it ended. */
    ended: hook<[Run]>("ended"),
    /** After an attempt at an agent's or a command's run. Nobody's answer waits for it. */
    after: hook<[Run], Awaitable<void>>("after"),
    /**
     * Before an ended run is taken up again, in that transaction. Gives the work that has taken its
     * place since, or Markdown that says why there is none.
     */
    revise: hook<[Run], Work | string>("revise"),
    session: hook<[SessionChange]>("session"),
    /** In the transaction in which a person begins the work's lane afresh, or resumes a session. */
    cleared: hook<[Work]>("cleared"),
  };
}
