// Where the domains above have a say in a message, in the order in which it meets them.

import {
  type Awaitable,
  type Base,
  type ChatContext,
  Hook,
  type Reply,
} from "../../core/domain/index.ts";
import type { Labels, Letter, Message, Work } from "../../core/kernel/index.ts";
import type { Channel, IncomingMessage } from "../../core/ports/channel.ts";
import type { Person, Project } from "../../core/ports/people.ts";

/** A message on its way to becoming a turn. Listeners fill it in, in place. */
export interface Reading {
  readonly message: IncomingMessage;
  readonly channel: Channel;
  /** The person's words. Changed to a `/command`, it acts as that. */
  text: string;
  /** Lines for the agent after the words, such as where a file is. */
  notes: string[];
  images: string[];
  /** The words were recognised from speech, so they cannot approve something destructive. */
  spoken?: boolean;
  /** Merged into the run's labels. */
  labels: Labels;
  /** How long to wait for a further message that joins this turn. */
  waitMs: number;
  /** Set when the message starts nothing; says why, for `why`. */
  outcome?: string;
}

export type ChatHooks = ReturnType<typeof createChatHooks>;

export function createChatHooks(base: Pick<Base, "kernel" | "log">) {
  const hook = <Args extends unknown[], Result = void>(name: string): Hook<Args, Result> =>
    new Hook(base, `chat.${name}`);
  return {
    /** Before a message is stored, and again once expanded. What a listener takes is kept nowhere. */
    secret: hook<[IncomingMessage, Person], { reply?: Message }>("secret"),
    /** A guest wrote. In a transaction; gives what to tell them. */
    feedback: hook<[string, ChatContext], Reply>("feedback"),
    /** Before every message, command and tapped command. It may replace `context.conversation`. */
    arrive: hook<[ChatContext]>("arrive"),
    /** After a message is stored and before it becomes a turn, in order for each conversation. */
    read: hook<[Reading, ChatContext], Awaitable<void>>("read"),
    /** Changes the work that a message becomes, in the transaction that enqueues it. */
    route: hook<[Work, ChatContext], Work>("route"),
    /** Offered `/retry` before the last failed run is. A reply means that it took it. */
    retry: hook<[ChatContext], Awaitable<Reply>>("retry"),
    /** The projects, whose sessions `/sessions` lists. */
    projects: hook<[], Project[]>("projects"),
    /** The project of a session that `/resume` takes up. Its directory becomes one if need be. */
    projectAt: hook<[string, ChatContext], Project>("projectAt"),
    /** Whether to hold back an unprompted letter, which is released or folded later. */
    holds: hook<[Letter], boolean>("holds"),
  };
}
