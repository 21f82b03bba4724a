// Who is who. An allow-list is read anew at each start, so a name taken off it loses its rights.
import {
  type Address,
  type Audience,
  chatOf,
  type Kernel,
  type Language,
} from "../../../core/kernel/index.ts";
import type { IncomingMessage, Sender } from "../../../core/ports/channel.ts";
import type { People, Person } from "../../../core/ports/people.ts";
import type { Channels } from "../channels/index.ts";

export interface Known {
  name?: string;
  /** Given by pairing or by an owner's tap. */
  role?: Person["role"] | "ignored";
  /** The account whose person this is too. */
  linkedTo?: string;
  language?: Language;
  /** The person chose the language. */
  chosen?: boolean;
  welcomed?: boolean;
}

export const PEOPLE = "people";

export function accountOf(channel: string, { id }: Pick<Sender, "id">): string {
  return `${channel}:${id}`;
}

function partsOf(account: string): [channel: string, id: string] {
  const colon = account.indexOf(":");
  return [account.slice(0, colon), account.slice(colon + 1)];
}

/** Written in Chinese, not merely quoting it. Japanese has kana. */
function isChinese(text: string): boolean {
  const start = text.slice(0, 200);
  const count = (pattern: RegExp): number => start.match(pattern)?.length ?? 0;
  return count(/\p{sc=Han}/gu) > count(/[a-z]+/gi) && !/[\p{sc=Hira}\p{sc=Kana}]/u.test(start);
}

/** A sentence, and not a command or the word or two of English that anyone types. */
function isEnglish(text: string): boolean {
  const start = text.slice(0, 200);
  return /^[a-z]\S* \S+ \S/i.test(start) && !/\p{sc=Han}/u.test(start);
}

export class StoredPeople implements People {
  readonly #known;
  readonly #notes;
  readonly #channels: Channels;
  readonly #language: Language | undefined;

  constructor(kernel: Kernel, channels: Channels, language: Language | undefined) {
    this.#known = kernel.records<Known>(PEOPLE);
    this.#notes = kernel.records<string>("roster");
    this.#channels = channels;
    this.#language = language;
  }

  get(account: string): Person | undefined {
    const first = this.known(account).linkedTo ?? account;
    const role = this.#role(first);
    if (!role) return undefined;
    const { name = partsOf(first)[1], language, chosen } = this.known(first);
    const spoken =
      (chosen ? language : (this.#language ?? language)) ?? this.usualLanguage(partsOf(first)[0]);
    return { account: first, name, role, language: spoken };
  }

  /** For someone on that channel who has not shown their own. */
  usualLanguage(channel: string): Language {
    return this.#language ?? this.#channels.get(channel)?.language ?? "en";
  }

  known(account: string): Known {
    return this.#known.get(account) ?? {};
  }

  update(account: string, patch: Known): void {
    this.#known.set(account, { ...this.known(account), ...patch });
  }

  /** Keeps what a message shows of its sender. */
  meet({ at, from, text }: IncomingMessage): void {
    const account = accountOf(at.channel, from);
    if (from.name && from.name !== from.id) this.update(account, { name: from.name });
    const first = this.known(account).linkedTo ?? account;
    const { language, chosen } = this.known(first);
    const seen = isChinese(text)
      ? "zh"
      : (language ?? from.language ?? (isEnglish(text) ? "en" : undefined));
    if (seen && !chosen) this.update(first, { language: seen });
    const channel = this.#channels.get(at.channel);
    if (channel?.local && !channel.hidden) this.#notes.set("local", account);
  }

  /** The accounts on chat services that are admitted, those on allow-lists first. */
  accounts(): string[] {
    return this.#named().filter((account) => this.get(account));
  }

  isListed(account: string): boolean {
    return this.#place(account) >= 0;
  }

  /** The owners who can be reached away from the desk. */
  owners(): string[] {
    return this.accounts().filter((account) => this.get(account)?.role === "owner");
  }

  ownerChat(): Address {
    return this.chatOf(this.#firstOwner());
  }

  ownerLanguage(): Language {
    return this.get(this.#firstOwner())?.language ?? this.#language ?? "en";
  }

  chatOf(account: string): Address {
    const [channel, id] = partsOf(account);
    return this.#channels.get(channel)?.directChat(id) ?? { channel, chat: id };
  }

  directChats(account: string): Address[] {
    const first = this.known(account).linkedTo ?? account;
    const linked = this.#known.entries().filter(([, { linkedTo }]) => linkedTo === first);
    return [first, ...linked.map(([other]) => other)]
      .filter((it) => this.#channels.get(partsOf(it)[0]))
      .map((it) => this.chatOf(it));
  }

  audienceOf(at: Address | undefined, account?: string): Audience {
    if (!at) return "owner";
    const isHere = (chat: Address): boolean => chatOf(chat) === chatOf(at);
    const channel = this.#channels.get(at.channel);
    if (channel?.local || channel?.sendOnly || isHere(this.ownerChat())) return "owner";
    // Asked several times for each message, so a direct chat is told without reading everyone.
    if (channel && account && isHere(this.chatOf(account)))
      return this.get(account)?.role === "owner" ? "owner" : "asker";
    const isOwnersChat = (it: string): boolean =>
      isHere(this.chatOf(it)) && this.get(it)?.role === "owner";
    if (this.#named().some(isOwnersChat)) return "owner";
    return account && this.directChats(account).some(isHere) ? "asker" : "others";
  }

  reach(at: Address | undefined, account?: string): Address[] {
    const channel = at && this.#channels.get(at.channel);
    if (!at || !channel || channel.sendOnly) {
      const chat = this.ownerChat();
      return this.#channels.get(chat.channel) ? this.reach(chat, this.#firstOwner()) : [chat];
    }
    const chats = account && !at.thread ? this.directChats(account) : [];
    const others = chats.filter((chat) => chatOf(chat) !== chatOf(at));
    return others.length < chats.length ? [at, ...others] : [at];
  }

  /** The accounts on chat services that an allow-list or the ledger names. */
  #named(): string[] {
    const listed = this.#channels
      .lines()
      .flatMap(({ channel, allowedUsers }) => allowedUsers.map((id) => `${channel.name}:${id}`));
    const all = new Set([...listed, ...this.#known.entries().map(([account]) => account)]);
    return [...all].filter((account) => this.#isAway(account));
  }

  #firstOwner(): string {
    // Asked for at every turn, so the usual answer is found without reading everyone.
    const line = this.#channels.lines().find(({ allowedUsers }) => allowedUsers.length > 0);
    const first = line && `${line.channel.name}:${line.allowedUsers[0]}`;
    if (first && this.#isAway(first) && this.get(first)?.role === "owner") return first;
    return this.owners()[0] ?? this.#notes.get("local") ?? "terminal:owner";
  }

  /** It is on a chat service, and can write from there. */
  #isAway(account: string): boolean {
    const channel = this.#channels.get(partsOf(account)[0]);
    return channel !== undefined && !channel.local && !channel.sendOnly;
  }

  #place(account: string): number {
    const [name, id] = partsOf(account);
    const line = this.#channels.lines().find(({ channel }) => channel.name === name);
    return line?.allowedUsers.indexOf(id) ?? -1;
  }

  #role(account: string): Person["role"] | undefined {
    const place = this.#place(account);
    if (place === 0 || this.#channels.get(partsOf(account)[0])?.local) return "owner";
    const { role } = this.known(account);
    if (place > 0) return role === "owner" ? role : "member";
    return role === "ignored" ? undefined : role;
  }
}
