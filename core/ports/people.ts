import type { Address, Audience, Language, Permissions, Work } from "../kernel/index.ts";

export interface Person {
  /** `channel:id`. Linked accounts all give the person of the first one. */
  account: string;
  name: string;
  role: "owner" | "member" | "guest";
  language: Language;
}

export interface People {
  get(account: string): Person | undefined;
  /** The first owner's direct chat: where results go unless something says otherwise. */
  ownerChat(): Address;
  /** The first owner's language. */
  ownerLanguage(): Language;
  /** A person's direct chats, one for each linked account. */
  directChats(account: string): Address[];
  /** Who reads what is sent to `at` for that account. What is sent nowhere stays with the owner. */
  audienceOf(at: Address | undefined, account?: string): Audience;
  /** Where to ask a person who is at `at`: there, in their linked apps, or else the owner. */
  reach(at: Address | undefined, account?: string): Address[];
}

/** One person in one chat or topic. */
export interface Conversation {
  key: string;
  account: string;
  /** Where the person last wrote in it. */
  at: Address;
  /** Unset: the workspace. */
  project?: Project;
  profile?: string;
  model?: string;
  permissions?: Permissions;
  mode?: Work["mode"];
  effort?: string;
}

export interface Project {
  name: string;
  directory: string;
}

export interface Conversations {
  /** Whose it is, or which group's. */
  nameOf(key: string): string;
  get(key: string): Conversation | undefined;
  update(key: string, patch: Partial<Omit<Conversation, "key" | "account">>): Conversation;
  /** A turn in the conversation, with its lane, project, profile and its person's rights. */
  work(conversation: Conversation, prompt: string): Work;
}

/** The project that a conversation's turn is in. Unset in the workspace, and for other work. */
export function projectOf({ lane, conversation }: Work): string | undefined {
  const start = `${conversation} @`;
  return lane.startsWith(start) ? lane.slice(start.length) : undefined;
}
