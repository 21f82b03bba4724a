import type { Failure, Language, Permissions, Usage } from "../kernel/index.ts";
import type { Log } from "./log.ts";
import type { Place, PlaceSetting } from "./place.ts";
import type { Scope } from "./scope.ts";
import type { Declarations, Environment } from "./settings.ts";

/** A tool call in words that are the same for every agent. */
export interface ToolCall {
  id: string;
  /** The agent's name for the tool, as the footer shows it. */
  tool: string;
  /** `spotter` is one of Spotter's own tools; `inert` has no effect, like a to-do list. */
  kind: "read" | "edit" | "command" | "network" | "plan" | "spotter" | "inert" | "other";
  /** What decides the call's effect, without remarks such as a description. */
  input: unknown;
  /** Absolute paths that it reads or edits, where the input names them. */
  paths: string[];
  /** The shell line of a command. */
  command?: string;
  /** Where the shell stands. */
  directory?: string;
  /** The model's own words for what a command is to do. */
  description?: string;
  /**
   * The agent's sandbox holds this command to the run's scope. `widened`: and to what the user has
   * allowed beside it, such as a host, so that its effect may be beyond taking back.
   */
  sandbox?: "inside" | "widened";
  /** A sandboxed command that is under way wants to reach this host. */
  host?: string;
  /** One line of plain text. */
  summary: string;
  /** Markdown that shows exactly and wholly what it will do. */
  detail: string;
}

/** `usual` leaves it to the agent's permissions; `ask` forces an `approval` event. */
export type Verdict =
  /** `outside` takes a command out of the sandbox, and may put another line in its place. */
  | { decision: "usual" | "allow" | "ask"; outside?: { command?: string } }
  | { decision: "deny"; reason: string };

export type Approval = { allow: true; always?: boolean } | { allow: false; reason: string };

export interface Choice {
  question: string;
  options: { label: string; description?: string }[];
  multiple?: boolean;
}

export interface Allowance {
  /** Such as `five_hour`. */
  window: string;
  /** From 0 to 1. */
  used?: number;
  resetsAt?: number;
}

/** Events with a callback block the agent until it is called. Later events may come meanwhile. */
export type AgentEvent =
  /** The agent has the session on disk, under this id. */
  | { type: "session"; id: string; model?: string }
  /** More of the agent's own words to the person. Never an error's text, nor a subagent's. */
  | { type: "text"; text: string }
  /** The last `length` (above 0) of those words came from a stream that broke, and are void. */
  | { type: "retracted"; length: number }
  /** A sign of life with nothing to show, such as thinking. */
  | { type: "activity" }
  | { type: "call"; call: ToolCall; proceed(verdict: Verdict): void }
  /** Follows that call's `call` event. `always.rules` go into `AgentSpec.allowed` from then on. */
  | {
      type: "approval";
      call: ToolCall;
      always?: { rules: string[]; covers: string };
      /** The user's own settings for the agent want this question, whatever the scope allows. */
      insisted?: boolean;
      answer(approval: Approval): void;
    }
  /** The agent's own questions. Answer each in order, or give the reason why nobody will. */
  | { type: "choice"; id: string; choices: Choice[]; answer(reply: string[] | string): void }
  /** The approval or choice with this id needs no answer any more. */
  | { type: "withdrawn"; id: string }
  | { type: "result"; id: string; failed: boolean }
  /** A prompt given to `steer` has become part of this turn. */
  | { type: "taken"; id: string }
  | { type: "retry"; reason: string; waitMs: number }
  | { type: "allowance"; allowance: Allowance }
  | { type: "compacted" }
  /** `usage` is this turn's alone. With no failure and not stopped, the turn is done. */
  | { type: "end"; stopped?: boolean; failure?: Failure; usage?: Usage };

export interface Prompt {
  /** A UUID. */
  id: string;
  /** Reaches the model as text: nothing in it attaches a file. A leading `/name` runs a skill. */
  text: string;
  /** Paths of valid PNG, JPEG, GIF or WebP files on this machine. */
  images?: string[];
}

export interface ToolDescription {
  name: string;
  description: string;
  inputSchema: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  failed: boolean;
  /** A PNG, in base64. */
  picture?: string;
}

/** What a tool emits ahead of its result, to show the agent a picture. */
export type Shown = Pick<ToolResult, "picture">;

/** In MCP's terms. */
export function mcpResultOf({ text, failed, picture }: ToolResult) {
  const shown = picture ? [{ type: "image" as const, mimeType: "image/png", data: picture }] : [];
  return { content: [{ type: "text" as const, text }, ...shown], isError: failed };
}

/** Spotter's own tools, which the agent offers as the MCP server `spotter`, unasked. */
export interface AgentTools {
  list(): ToolDescription[];
  call(name: string, input: unknown): Promise<ToolResult>;
  /** Starts the same as an MCP server on stdio, for an agent that cannot call in directly. */
  server: { command: string; args: string[]; env: Record<string, string> };
}

/** What a process is started with. When any of it changes, the process is replaced. */
export interface AgentSpec {
  /**
   * `new` begins under this id, or under one that a `session` event names. `saved` resumes, and
   * fails with `session_lost` if it cannot. `unsure` resumes if it can and begins otherwise.
   */
  session: { id: string; state: "new" | "unsure" | "saved" };
  place: Place;
  directory: string;
  /** Its `skills/` and CLAUDE.md count in every directory. */
  workspace?: string;
  /** Further directories whose skills count, each with a `.claude/skills` folder. */
  skillRoots?: string[];
  model?: string;
  /** In `full` the agent still sends approvals, and the gateway answers them. */
  permissions: Permissions;
  /** Only with `ask`, which is what an agent without such a mode goes by. */
  mode?: "plan" | "auto";
  effort?: string;
  /** With one, no edit is the agent's own to allow. Unset where the run's files are not ours. */
  scope?: Scope;
  /** The session is not the owner's alone, so the agent must leave out its own notes on them. */
  shared?: boolean;
  /** Rules from earlier approvals. */
  allowed: string[];
  /** Added to the system prompt, also on resume. Private: keep it out of argument lists. */
  instructions: string;
  env: Record<string, string>;
  tools: AgentTools;
  /** Dollars that the process may spend. */
  budget?: number;
  /** The profile's command line, for agents that have no fixed program. */
  command?: string | string[];
  /** Further MCP servers, in the form of `.mcp.json`. */
  mcpServers?: Record<string, { command: string; args?: string[]; env?: Record<string, string> }>;
  /** The agent began a turn that nobody sent. Take it with `turn(undefined, signal)`. */
  onUnprompted(): void;
}

export interface AgentProcess {
  /**
   * Ends with exactly one `end`, also when the process dies. Never throws. One turn at a time.
   * Aborting ends the running tool, withdraws steered prompts and keeps the session.
   */
  turn(prompt: Prompt | undefined, signal: AbortSignal): AsyncIterable<AgentEvent>;
  /**
   * Offers a prompt to the running turn, for its next tool boundary. If no `taken` comes before
   * `end`, it is still the caller's, and reaches the model once if passed to `turn` or `steer`.
   */
  steer?(prompt: Prompt): void;
  /** Answers from a copy of the session, with no tools, also during a turn. The session is unchanged. */
  askAside?(question: string, signal: AbortSignal): Promise<string>;
  /** Resolves once the sandbox holds every later command to this scope. Rejects if it cannot. */
  confine?(scope: Scope): Promise<void>;
  /** It can take another turn: it is alive, and its session has not moved on elsewhere. */
  usable(): boolean;
  /** Background commands or subagents are at work. */
  busy(): boolean;
  /** Resolves once the process is gone. Never rejects. */
  close(): Promise<void>;
}

export interface AgentHealth {
  ready: boolean;
  /** The program and version, and which sign-in pays; or what is missing. */
  detail: string;
  /** The exact command to run. */
  fix?: string;
}

export interface SandboxObstacle {
  detail: string;
  fix: string;
}

/** An agent's own sign-in, under way. Nothing in it rejects. */
export interface SignIn {
  /** For the person to open. Unset if it ended without one. */
  link: Promise<string | undefined>;
  /** Resolves at its end: with the reason, or with nothing if it is signed in. */
  failure: Promise<string | undefined>;
  /** A variable that the agent uses in place of any sign-in. */
  overriddenBy?: string;
  /** Hands over the code that the link's page showed. Says whether it is whole. */
  enter(code: string): boolean;
}

export interface PastSession {
  id: string;
  directory: string;
  title: string;
  updatedAt: number;
}

export interface Agent {
  /** No tool runs before its `call` is answered. Other agents count as having used a tool. */
  readonly announcesCalls: boolean;
  /** It keeps no session, so every prompt brings the conversation's last turns. */
  readonly forgets?: boolean;
  /** The model for housekeeping. */
  readonly cheapModel?: string;
  /** Never throws: a failure to start is the first turn's `end`. */
  start(spec: AgentSpec): AgentProcess;
  /** Makes no model call. */
  inspect(profile?: Profile, language?: Language): Promise<AgentHealth>;
  /** Aborting ends it. Throws if the agent is not installed. */
  signIn?(profile: Profile, signal: AbortSignal): SignIn;
  /** Why its own sandbox cannot run here. An agent that has none leaves this out. */
  sandboxObstacle?(language?: Language): Promise<SandboxObstacle | undefined>;
  /** Newest first, those begun at the desk included; in every directory unless one is given. */
  sessions?(directory?: string): Promise<PastSession[]>;
  /** Whether a session on this machine holds a text that fits. Without it, any may. */
  heard?(session: string, fits: (text: string) => boolean): Promise<boolean>;
  /** The shell line that continues a session at the desk. */
  deskCommand?(session: string, directory: string): string;
}

/** An agent's line in the registry. Its module loads no SDK until `open` is called. */
export interface AgentPlugin {
  readonly name: string;
  readonly settings: Declarations;
  open(environment: Environment, log: Log): Promise<Agent>;
}

export interface Agents {
  readonly builtIn: string[];
  /** Rejects, naming the agents that there are, for an unknown name. */
  open(name: string): Promise<Agent>;
  add(plugin: AgentPlugin): void;
}

/** A named way to run work. Each agent is also a profile of its own name. */
export interface Profile {
  agent: string;
  command?: string | string[];
  model?: string;
  permissions?: Permissions;
  env?: Record<string, string>;
  mcpServers?: AgentSpec["mcpServers"];
  place?: PlaceSetting;
  workspace?: string;
  /** The profile that takes over while this one's quota is spent. */
  fallback?: string;
}

/** The command or skill that a prompt begins with, without its slash. A path is none. */
export function slashCommandOf(prompt: string): string | undefined {
  return /^\s*\/([\w:-]+)(?:\s|$)/.exec(prompt)?.[1];
}
