// Takes the robot's name out of a group message. WeCom never says what the name is, and it may hold
// spaces. So only its first word is taken out until a command has shown the rest: a word too many
// reaches the agent and does no harm, and a word too few would change the order.
import type { ChannelHost, MenuEntry } from "../../../core/ports/channel.ts";

/** Where an app puts one of these after a mention, there is nothing to guess. */
const MARKED = /^@[^\n\u2005\u00a0]{1,40}[\u2005\u00a0]/;
const BEFORE_COMMAND = /^(@\S{1,40}(?: [^\s/／]{1,40}){1,3})\s+[/／]([\w-]+)/;

export class RobotName {
  #store: ChannelHost["remembered"] | undefined;
  #commands: Set<string> | undefined;
  #name: string | undefined;
  /** The words with which every mention so far has begun. The name is no longer than these. */
  #common: string[] | undefined;

  keepIn(remembered: ChannelHost["remembered"]): void {
    this.#store = remembered;
    this.#name = (remembered.get("name") as string | undefined) || undefined;
  }

  knowCommands(entries: MenuEntry[]): void {
    this.#commands = new Set(entries.map(({ name }) => name));
  }

  remove(text: string): string {
    if (!text.startsWith("@")) return this.#removeAtEnd(text);
    this.#learn(text);
    const name = MARKED.exec(text)?.[0] ?? this.#name ?? text.split(/\s/, 1)[0] ?? "";
    return text.slice(name.length).trim();
  }

  #removeAtEnd(text: string): string {
    const at = text.lastIndexOf("@");
    const name = text.slice(at);
    const isName = name === this.#name || !/\s/.test(name) || text.startsWith("/");
    return at > 0 && /\s/.test(text.charAt(at - 1)) && isName ? text.slice(0, at).trim() : text;
  }

  #learn(text: string): void {
    const words = text.split(/\s+/, 4);
    // Another first word is another name: the robot was renamed, or a colleague is named first.
    const known = this.#common?.[0] === words[0] ? (this.#common ?? words) : words;
    const end = known.findIndex((word, at) => word !== words[at]);
    this.#common = end < 0 ? known : known.slice(0, end);
    const common = `${this.#common.join(" ")} `;
    const [, before, command = ""] = BEFORE_COMMAND.exec(text) ?? [];
    const isCommand = this.#commands?.has(command.toLowerCase()) ?? true;
    // "@Spotter explain /clear" is a sentence.
    const isSentence = /^@[^a-z]/.test(text) && / [a-z]/.test(before ?? "");
    const fits = (name?: string): boolean => Boolean(name) && common.startsWith(`${name} `);
    const name = [this.#name, isCommand && !isSentence ? before : undefined].find(fits);
    if (name === this.#name) return;
    this.#name = name;
    try {
      this.#store?.set("name", name ?? "");
    } catch {
      // A full disk is reported when the message is stored, and the name is learned again.
    }
  }
}
