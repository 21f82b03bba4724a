// A person's direct chats are one conversation, whichever linked app they use. Each group and each
// topic is another.
import { type Address, chatOf, type Kernel, type Work } from "../../../core/kernel/index.ts";
import type { Conversation, Conversations, People, Person } from "../../../core/ports/people.ts";

export const CONVERSATIONS = "conversations";

export class StoredConversations implements Conversations {
  readonly #records;
  readonly #people: People;

  constructor(kernel: Kernel, people: People) {
    this.#records = kernel.records<Conversation>(CONVERSATIONS);
    this.#people = people;
  }

  static keyOf({ account }: Person, at: Address, direct: boolean): string {
    const place = direct && !at.thread ? [] : [chatOf(at), at.thread && `#${at.thread}`];
    return [account, ...place].filter(Boolean).join(" ");
  }

  /** The conversation that the person is in at that address, begun if it is new. */
  enter(person: Person, at: Address, direct: boolean): Conversation {
    const key = StoredConversations.keyOf(person, at, direct);
    return this.#records.set(key, { ...this.get(key), key, account: person.account, at });
  }

  get(key: string): Conversation | undefined {
    return this.#records.get(key);
  }

  update(key: string, patch: Partial<Omit<Conversation, "key" | "account">>): Conversation {
    const conversation = this.get(key);
    if (!conversation) throw new Error(`There is no conversation ${key}.`);
    return this.#records.set(key, { ...conversation, ...patch });
  }

  work(conversation: Conversation, prompt: string): Work {
    const { key, account, at, project, profile, model, permissions, mode, effort } = conversation;
    const person = this.#people.get(account);
    return {
      kind: "agent",
      lane: project ? `${key} @${project.name}` : key,
      prompt,
      trust: person?.role ?? "guest",
      priority: "person",
      to: at,
      audience: this.#people.audienceOf(at, account),
      actor: account,
      conversation: key,
      language: person?.language,
      directory: project?.directory,
      profile,
      model,
      permissions,
      mode,
      effort,
    };
  }

  nameOf(key: string): string {
    const { account = key, at } = this.get(key) ?? {};
    const name = this.#people.get(account)?.name ?? account;
    return at ? `${name} (${key === account ? at.channel : key.slice(account.length + 1)})` : name;
  }
}
