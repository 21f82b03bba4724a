// A feature is a function that takes what it needs and returns what it adds.
import type { IncomingMessage as HttpRequest, ServerResponse } from "node:http";
import type { ZodType } from "zod";
// biome-ignore lint/style/noRestrictedImports: it goes with the last Feature.
import type { Reading } from "../../features/chat/hooks.ts";
// biome-ignore lint/style/noRestrictedImports: it goes with the last Feature.
import type { Guarding, Job, Preparation, SessionChange } from "../../features/runs/hooks.ts";
import type { Awaitable, ChatContext, Reply } from "../domain/index.ts";
import type { Language, Letter, LetterDraft, Question, Run, Work } from "../kernel/index.ts";
import type { Profile, ToolCall } from "./agent.ts";
import type { MenuEntry } from "./channel.ts";
import type { Restorable } from "./restorable.ts";
import type { Outside, ScopePart } from "./scope.ts";
import type { Schedule } from "./trigger.ts";
import type { Wording } from "./wording.ts";

export type { ChatContext, Guarding, Job, Preparation, Reading, Reply, SessionChange };

/** Answered at once, also during a run. What it throws is shown to the person. */
export interface ChatCommand {
  /** Without the slash. */
  name: string;
  aliases?: string[];
  /** Its arguments, such as `[add TEXT | done N]`. */
  usage?: string;
  about: Wording<string>;
  /** Members may use it too. */
  members?: boolean;
  /**
   * `others`: its reply is fit for a group. Otherwise a command that is typed in one runs with `at`
   * set to the person's direct chat, and is answered there.
   */
  audience?: "others";
  run(args: string, context: ChatContext): Awaitable<Reply>;
  /** The group's own part of such an answer. It changes nothing. */
  groupPart?(args: string, context: ChatContext): Awaitable<Reply>;
}

/** One of Spotter's tools: `mcp__spotter__NAME` to an agent, `spotter NAME` in a shell. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** A zod object. */
  input: ZodType<Input>;
  /**
   * `others`: its result is fit for any run. Otherwise a run that more than an owner reads is not
   * told it: an owner's has it sent to the direct chat, and anyone else's is refused.
   */
  audience?: "others";
  /** `run` is unset when the owner calls it from a terminal. What it throws goes to the caller. */
  call(input: Input, run: Run | undefined): Awaitable<string>;
}

/** Keeps the input's type between a tool's schema and its `call`. */
export function tool<Input>(definition: Tool<Input>): Tool {
  return definition;
}

export interface Caller {
  /** Set when the call comes from under an agent or a rule's command. */
  run?: Run;
  /** The owner calls, and not a run or a program that one left behind. */
  inPerson?: boolean;
  /** Streams a JSON value to the caller ahead of the result. */
  emit(value: unknown): void;
  /** Aborted when the caller hangs up. */
  signal: AbortSignal;
}

/** JSON in, JSON out, for the CLI (over the local socket) and the console. Secrets are masked. */
export interface Request {
  /**
   * Which runs may call it. Default: none, only the owner in person. `ended` adds the programs
   * that an ended run left behind, such as a service; `caller.run` is unset for those.
   */
  runs?: "owner" | "any" | "ended";
  /** `others`: an owner's run may call it also where more than an owner reads the result. */
  audience?: "others";
  /** Its result is a secret that the owner asks for, such as the console's address. */
  unmasked?: boolean;
  handle(input: unknown, caller: Caller): unknown;
}

/** On the loopback port. The longest fitting prefix wins. A route checks its own callers. */
export interface Route {
  prefix: string;
  handle(request: HttpRequest, response: ServerResponse, url: URL): Awaitable<void>;
}

export interface Feature {
  name: string;
  commands?: ChatCommand[];
  tools?: Tool[];
  requests?: Record<string, Request>;
  routes?: Route[];
  jobs?: Record<string, Job>;
  schedules?: Schedule[];
  /** By question kind. Synchronous, inside the answer's transaction: slow work is a job. */
  answers?: Record<string, (question: Question) => void>;
  profiles?(): Record<string, Profile>;
  /** Further entries for a service's command menu, such as skills. */
  menu?(): Awaitable<MenuEntry[]>;
  /** Markdown lines for `/status` and `spotter status`. Quick, and silent when all is well. */
  status?(language: Language): string[];

  /** Before every message, command and tapped command. It may replace `context.conversation`. */
  arrive?(context: ChatContext): void;
  /** After a message is stored and before it becomes a turn, in order for each conversation. */
  read?(reading: Reading, context: ChatContext): Awaitable<void>;
  /** Changes the work that a message becomes, in the transaction that enqueues it. */
  route?(work: Work, context: ChatContext): Work | undefined;
  /** A guest wrote. In a transaction; returns what to tell them. */
  feedback?(text: string, context: ChatContext): Reply;
  /** Offered `/retry` before the last failed run is. A reply means that it took it. */
  retry?(context: ChatContext): Awaitable<Reply>;
  /**
   * Before an ended run is taken up again, in that transaction. Gives the work that has taken its
   * place since, or Markdown that says why there is none.
   */
  revise?(run: Run): Work | string | undefined;

  /** A section of the system prompt. Read when a process starts, and frozen for its life. */
  instructions?(work: Work): Awaitable<string | undefined>;
  /** See `AgentSpec.skillRoots`. Read when a process starts. */
  skillRoots?(): string[];
  /** Before each attempt at an agent's or a command's run. The first text waits for it. */
  prepare?(run: Run): Awaitable<Preparation | undefined>;
  guard?(run: Run, call: ToolCall): Awaitable<Guarding | undefined>;
  /** Its say in what the work may read and write unasked. Asked before each call: keep it quick. */
  scope?(work: Work): Awaitable<ScopePart | undefined>;
  /** Whether a command must run outside the sandbox. */
  outside?(run: Run, call: ToolCall): Awaitable<Outside | undefined>;
  /** Before the person is asked about a run's call. In the question's transaction. */
  beforeQuestion?(run: Run): void;
  /** Each tool call waits for it. An agent that announces no calls waits once, with none. */
  beforeCall?(run: Run, call: ToolCall | undefined): Awaitable<void>;
  /** What can be taken back. Only checkpoints have it. */
  restorable?: Restorable;
  /** Changes the letter with a run's result or failure; `null` sends nothing. In a transaction. */
  present?(run: Run, letter: LetterDraft): LetterDraft | null | undefined;
  /** In the transaction that ends a run, however it ended. */
  ended?(run: Run): void;
  /** After an attempt at an agent's or a command's run. Nobody's answer waits for it. */
  after?(run: Run): Awaitable<void>;
  session?(change: SessionChange): void;
  /** Whether to hold back an unprompted letter. The feature releases or folds it later. */
  holds?(letter: Letter): boolean;

  /** In order, before any run starts. Keep it quick. */
  start?(): Awaitable<void>;
  stop?(): Awaitable<void>;
}
