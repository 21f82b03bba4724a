// What the ledger holds. Fields are only ever added: an older release must still read these rows.

/** Who stands behind something, from most to least trusted. */
export type Trust = "owner" | "member" | "guest" | "outside";
/** Who reads a result: an owner alone, whoever asked for it alone, or others too. */
export type Audience = "owner" | "asker" | "others";
export type Language = "en" | "zh";
/** `read` is for runs fed by outside text: they read their project and ask for all else. */
export type Permissions = "read" | "ask" | "edits" | "full";

/** A place where messages appear. */
export interface Address {
  channel: string;
  chat: string;
  thread?: string;
}

export interface EventDraft {
  source: string;
  /** A second event with the same source and key is ignored. */
  key: string;
  type: string;
  trust: Trust;
  payload?: unknown;
  /** The account that sent it. */
  actor?: string;
  /** The run that caused it. */
  cause?: number;
  /** The event waits in the inbox until a feature settles it, and meets no rule. */
  inbox?: boolean;
}

export interface Event extends EventDraft {
  id: number;
  at: number;
  hops: number;
  state: "pending" | "claimed" | "settled";
  /** The runs that it started or joined. */
  runs: number[];
  /** Why it started nothing, or what else became of it. */
  outcome?: string;
}

declare const opaque: unique symbol;
/** A run's marks. They may be joined anywhere, but only core/domain/mark.ts reads or writes a key. */
export type Labels = { readonly [opaque]?: never };

/** What a run is to do, and for whom. A run that continues another has the same work. */
export interface Work {
  /** `agent`, `command`, or the name of a feature's job. */
  kind: string;
  /** Runs in one lane go one at a time, in order, and share an agent session. */
  lane: string;
  /** The agent's prompt, the shell line, or the job's input. */
  prompt: string;
  /** What lists and reports call it; the start of the prompt otherwise. */
  title?: string;
  /** Paths of pictures that go with the prompt. */
  images?: string[];
  trust: Trust;
  /** Housekeeping is Spotter's own work: a cheaper model, a fresh session and a daily cap. */
  priority: "person" | "background" | "housekeeping";
  /** Where the result, failures and questions go. Without it, only questions reach the owner. */
  to?: Address;
  /** Settled at each start, by `to` and the parent. Given as `others`, it stays so. */
  audience?: Audience;
  replyTo?: string;
  actor?: string;
  conversation?: string;
  rule?: { name: string; version: string };
  language?: Language;
  /** The workspace, unless given. */
  directory?: string;
  profile?: string;
  model?: string;
  permissions?: Permissions;
  /** The agent's own mode. It counts only beside `ask`, which is all that an older release reads. */
  mode?: "plan" | "auto";
  /** How hard the model thinks, in the agent's own word. */
  effort?: string;
  /** Unset, runs fed by outside text are confined where a sandbox is available. */
  sandbox?: boolean;
  /** Dollars that this run may spend. */
  budget?: number;
  /** `fresh` starts a session for this run alone; `{ of }` goes on in that run's session. */
  session?: "fresh" | { of: number };
  /** It may be continued after a crash without asking. */
  safe?: boolean;
  /** It may move to the profile's fallback when the quota is spent. Default: yes. */
  fallback?: boolean;
  /** It keeps its turn, and is not handed to a turn that is under way. */
  patient?: boolean;
  /** A command that takes longer than this is ended, and fails. */
  timeoutMs?: number;
  /** Extra environment of a command. */
  env?: Record<string, string>;
  labels?: Labels;
}

export interface RunDraft extends Work {
  /** The run that asked for this one, which can have no more rights than it. */
  parent?: number;
  /** The ended run whose work this one takes up. */
  continues?: number;
  /** When the person gave the order, if that was before it arrived. */
  orderedAt?: number;
  /** The run does not start before this time. */
  notBefore?: number;
}

export type EndState = "done" | "failed" | "stopped" | "interrupted";
export type RunState = "queued" | "running" | "waiting" | "held" | EndState;

export interface Failure {
  kind:
    | "usage_limit"
    | "rate_limit"
    | "overload"
    | "sign_in"
    | "billing"
    | "context"
    | "refused"
    | "model"
    | "budget"
    | "session_lost"
    | "unavailable"
    | "crash"
    | "other";
  /** The cause and, where known, the fix. */
  message: string;
  resetsAt?: number;
}

export interface Usage {
  model?: string;
  dollars: number;
  /** On a subscription, dollars are what the tokens would have cost. */
  estimated?: boolean;
  /** Set if a price is unknown: the part of `dollars` that budgets count and nobody is shown. */
  guessed?: number;
  inputTokens?: number;
  outputTokens?: number;
  /** The share of the context window in use, from 0 to 1. */
  context?: number;
}

export interface Ending {
  state: EndState;
  /** Never an error's text. */
  answer?: string;
  failure?: Failure;
  /** The run whose turn took this one's message. */
  joined?: number;
}

export interface Run extends RunDraft, Omit<Ending, "state"> {
  id: number;
  state: RunState;
  /** The first run of the chain that led here. */
  chain: number;
  hops: number;
  createdAt: number;
  orderedAt: number;
  startedAt?: number;
  endedAt?: number;
  attempts: number;
  /** The attempts that failed and were tried again unasked. */
  setbacks?: number;
  /** Set before the first tool can run. From then on the prompt is never an order again. */
  acted?: boolean;
  /** Why it is held. */
  hold?: string;
  /** It waits on a question, and lets the rest of its lane go by. */
  aside?: boolean;
  /** What the agent must hear when the run goes on. */
  resume?: string;
  sessionId?: string;
  /** Where its session is. */
  place?: string;
  usage?: Usage;
}

/** A tool call, recorded before it can run. */
export interface Call {
  id: number;
  run: number;
  attempt: number;
  /** The agent's own id for it. */
  reference: string;
  tool: string;
  /** Equal for calls of one tool with the same input in the same directory. */
  fingerprint: string;
  /** Equal for commands with the same parsed words. */
  words?: string;
  /** Commands that share one of these resemble each other. */
  likeness?: string[];
  summary: string;
  readOnly: boolean;
  /** It stayed within the run's scope, so `/undo` takes back all that it did. */
  reversible?: boolean;
  /** `started` with no later state means that its outcome is unknown. */
  state: "started" | "asked" | "refused" | "done" | "failed";
  at: number;
}

export interface Option {
  id: string;
  label: string;
}

export interface QuestionDraft {
  /** Names the feature's handler for the answer. */
  kind: string;
  /** Not asked again while open in the lane, nor once answered in the same chain of runs. */
  key: string;
  lane: string;
  /** Markdown. */
  text: string;
  options: Option[];
  /** Where it is shown. */
  to: Address[];
  run?: number;
  /** An account that may answer; an owner always may. */
  audience?: string;
  /** A typed reply that names no option is an answer too. */
  freeText?: boolean;
  /** A spoken "yes" does not answer it. */
  destructive?: boolean;
  /** The fingerprint of the call that any option but `deny` permits, once. */
  grants?: string;
  language?: Language;
  /** Nobody is waiting for it, so quiet hours may hold it. Default: its run is not a person's. */
  unprompted?: boolean;
  /** It arrives during quiet hours too. */
  urgent?: boolean;
  data?: unknown;
}

export interface Answer {
  option?: string;
  text?: string;
  by: string;
}

export interface Question extends QuestionDraft {
  id: number;
  state: "open" | "answered" | "withdrawn";
  chain?: number;
  askedAt: number;
  closedAt?: number;
  answer?: Answer;
  grant?: "unused" | "spent" | "void";
}

/** A tap acts as if the person had typed `command`, with that person's rights. */
export interface CommandButton {
  label: string;
  command: string;
  /** Further taps do nothing. */
  once?: boolean;
}

export interface AttachedFile {
  name: string;
  kind: "file" | "picture" | "voice";
  /** A file that stays in place until it is sent, or the content itself. */
  path?: string;
  text?: string;
}

export interface Message {
  /** Markdown. */
  text: string;
  /** Plain text under it. */
  footer?: string;
  /** Rows of buttons. */
  buttons?: CommandButton[][];
  file?: AttachedFile;
}

export interface LetterDraft {
  to: Address;
  message: Message;
  /** The phone does not ring. */
  silent?: boolean;
  /** Nobody is waiting for it, so quiet hours may hold it. */
  unprompted?: boolean;
  replyTo?: string;
  run?: number;
  /** The name of the chat command that it answers. */
  command?: string;
  /** It shows this question, with the buttons that the question has when it is sent. */
  question?: number;
  /** It only brings that letter's message up to date, and is dropped if that is not possible. */
  updates?: number;
}

/** One message in the outbox. */
export interface Letter extends LetterDraft {
  id: number;
  state: "pending" | "held" | "sent" | "folded" | "failed";
  createdAt: number;
  attempts: number;
  /** When the service last refused it. */
  triedAt?: number;
  notBefore: number;
  /** The service's ids of the parts that it has accepted. */
  parts: string[];
  error?: string;
}

/** One line of the ledger. */
export interface Entry {
  seq: number;
  at: number;
  kind: string;
  noun: string;
  subject: number;
  data: Record<string, unknown>;
}
