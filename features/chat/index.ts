// Chat: people, their messages and files, and the letters that reach them.
import type { Channels } from "./channels/index.ts";
import type { ChatHooks } from "./hooks.ts";
import type { StoredConversations } from "./people/index.ts";

export { Channels } from "./channels/index.ts";
export { settings as fileSettings } from "./files/index.ts";
export * from "./hooks.ts";
export type { Item as InboxItem } from "./inbox/index.ts";
export { catchUp } from "./marks.ts";
export { render } from "./outbox/render.ts";
export { wording as outboxWording } from "./outbox/wording.ts";
export { CONVERSATIONS, type Pairing, PEOPLE, StoredPeople } from "./people/index.ts";
export { type Present, readPresent, settleRestored } from "./startup/index.ts";

export interface Chat {
  hooks: ChatHooks;
  channels: Channels;
  conversations: StoredConversations;
}
