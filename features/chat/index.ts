// Chat: people, their messages and files, and the letters that reach them.
import type { Conversations } from "../../core/ports/people.ts";
import type { Channels } from "./channels/index.ts";
import type { ChatHooks } from "./hooks.ts";

export * from "./hooks.ts";

export interface Chat {
  hooks: ChatHooks;
  channels: Channels;
  conversations: Conversations;
}
