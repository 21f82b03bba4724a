// An action is something that a person, an agent or a program can ask Spotter to do. It is defined
// once, and names the surfaces that offer it: the chat, the agent's tools, the socket, the CLI and
// the console. Help, menus and the manual's tables come from the same definition.
import type { ZodType } from "zod";
import type { Address, Audience, Event, Language, Letter, Message, Run } from "../kernel/index.ts";
import type { Reader } from "../ports/audience.ts";
import type { Conversation, Person } from "../ports/people.ts";
import type { Wording } from "../ports/wording.ts";
import type { Awaitable } from "./hook.ts";

/** Markdown, a whole message, or nothing to say. */
export type Reply = string | Message | undefined;

/** Who wrote, and where. */
export interface ChatContext {
  person: Person;
  conversation: Conversation;
  language: Language;
  at: Address;
  /** Who reads a reply at `at`. */
  audience: Audience;
  /** Spotter's own message that this one replies to, or whose button was tapped. */
  quoted?: Letter;
  /** The service's id of the message that this one replies to, whoever wrote it. */
  repliesTo?: string;
  /** The stored message that is being answered. */
  event?: Event;
}

/**
 * `owner` and `member` are people in person. `ended run` is a program that a run left behind, such
 * as a service.
 */
export type Who = "owner" | "member" | "owner's run" | "any run" | "ended run";

export interface Caller extends Reader {
  /** A person's own. English for a run. */
  language: Language;
  /** Set when the call is a chat command. */
  chat?: ChatContext;
  /** Set when the call comes from under an agent or a rule's command. */
  run?: Run;
  /** A person calls, and not a run or a program that one left behind. */
  inPerson: boolean;
  /** Streams a JSON value to a caller on the socket, ahead of the result. */
  emit(value: unknown): void;
  /** Aborted when the caller hangs up. */
  signal: AbortSignal;
}

/** The help of an argument or flag is its field's `describe`. */
export interface CliCommand<Result = unknown> {
  /** Such as `projects add`. `projects list` is also what `projects` alone does. */
  command: string;
  about: string;
  /** The fields that are given in order. A list takes all the rest. */
  arguments?: string[];
  flags?: string[];
  /** Those of them that name a file or folder, which is looked for from where it was typed. */
  paths?: string[];
  /** Fields that the command itself sets. */
  fixed?: Record<string, unknown>;
  /** Plain text, or the rows of a table. Without it, the action's Markdown is rendered. */
  print?(result: Result): string | string[][];
  /** What is printed in place of nothing. */
  empty?: string;
  /** Goes to stderr, also under `--json`. */
  warn?(result: Result): string | undefined;
}

export interface Action<Input = unknown, Result = unknown> {
  /** Its name on every surface that gives no other. */
  name: string;
  /** For help and menus. */
  about?: Wording<string>;
  /** Without it, a chat command's input is its arguments as text, and any other has none. */
  input?: ZodType<Input>;
  /** Nobody else may call it. */
  who: Who[];
  /**
   * Its result is private unless this says that it is fit for `others`, or for `others' runs` alone
   * since it leaves out what the caller may not see. A private result that an owner asks for where
   * others read goes to the direct chat.
   */
  audience?: "others" | "others' runs";
  /** Its result is a secret that the owner asks for, such as the console's address. */
  unmasked?: true;
  /** What it throws is shown to the caller. The socket and the console get the result as JSON. */
  run(input: Input, caller: Caller): Awaitable<Result>;
  /** The result in words, for a chat or an agent. Without it, the result is a `Reply` already. */
  show?(result: Result, caller: Caller): Awaitable<Reply>;

  /** `/NAME`, answered at once, also during a run. */
  chat?: {
    name?: string;
    aliases?: string[];
    /** Its arguments, such as `[add TEXT | done N]`. */
    usage?: string;
    /** Where /help lists it. Default: `upkeep`. */
    section?: "talk" | "choices" | "day" | "work" | "upkeep";
    /** It is for a first day: plain /help lists it, and it leads its section. */
    first?: true;
    /** It changes nothing, or only stops something, so it does not matter how late it comes. */
    timeless?: true;
    /** Its input, from what was typed. */
    read?(args: string, context: ChatContext): Input;
    /** The group's own part of a private answer. It changes nothing. */
    groupPart?(args: string, context: ChatContext): Awaitable<Reply>;
  };
  /** `mcp__spotter__NAME` to an agent, and `spotter NAME` in a shell. Its input is an object. */
  tool?: {
    name?: string;
    description: string;
    /** All that each request to a model says of it. The rest is loaded on demand. */
    brief?: string;
    /** The fields of its input that are listed with `brief`. */
    fields?: string[];
    /** What a turn's progress says meanwhile. */
    doing?: Wording<string>;
  };
  /** A request on the local socket. The CLI and the console imply it. */
  socket?: true;
  /** `spotter COMMAND`, which also takes `--json`. Its input is an object. */
  cli?: CliCommand<Result> | CliCommand<Result>[];
  /** The console's page may call it. */
  console?: true;
}

/** For an action that is offered only in the chat. */
export function inChat({ chat }: Caller): ChatContext {
  if (!chat) throw new Error("This works only in a chat.");
  return chat;
}
