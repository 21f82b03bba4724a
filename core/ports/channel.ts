import type { Address, AttachedFile, Language } from "../kernel/index.ts";
import type { Check } from "./check.ts";
import type { Log } from "./log.ts";
import type { Reason } from "./reason.ts";
import type { Declarations, Environment } from "./settings.ts";
import type { Wording } from "./wording.ts";

export interface Sender {
  /** The service's id for the person, as written in the allow-list. */
  id: string;
  name: string;
  language?: Language;
}

export interface Attachment {
  kind: "picture" | "voice" | "file";
  /** All that `download` needs. It is stored, so it holds no secret and no expiring link. */
  reference: string;
  /** As the sender gave it: not safe as a path. */
  name?: string;
  bytes?: number;
  /** The service's own transcript of a voice message. When set, nothing need be downloaded. */
  transcript?: string;
}

/** A message meant for the bot. Group talk that does not address it never becomes one. */
export interface IncomingMessage {
  kind: "message";
  /** The same for every delivery of this message, and unique in the channel. */
  key: string;
  /** The id to reply or react to. Empty for a command that left no message in the chat. */
  id: string;
  /** Ids count up through the chat's messages, the bot's too, and so tell which came first. */
  isCounted?: boolean;
  from: Sender;
  at: Address;
  direct: boolean;
  /** By the service's clock. Telegram and WeCom round it down to the second. */
  sentAt: number;
  /** Rich text as Markdown, without the bot's mention; `/status@bot` as `/status`. */
  text: string;
  /**
   * The message that it replies to, or the part `selected`. `expand` may fill in the rest. For the
   * bot's own message, `id` is what `send` gave; it is empty where the service gives only words.
   */
  quoted?: { id: string; text?: string; selected?: boolean; attachments?: Attachment[] };
  /** Someone else's words that the sender passed on. They are never a command. */
  forwarded?: string;
  attachments: Attachment[];
  /** Names each part that the channel cannot read. The agent and the person are both told. */
  unreadable?: Wording<string>[];
  /** The sender has changed the message with this key. It is answered, and not carried out again. */
  edited?: boolean;
  /** More of the same turn is likely to follow at once: an album, a cut paste, a bare file. */
  expectsMore?: boolean;
  /** The channel's own JSON for `expand`. */
  detail?: unknown;
}

export interface IncomingTap {
  kind: "tap";
  key: string;
  from: Sender;
  /** `thread` may be missing where the service does not say. */
  at: Address;
  /** The message that holds the button. */
  messageId: string;
  data: string;
}

/** Messages may have been missed here, and cannot be fetched. */
export interface IncomingGap extends Reason {
  kind: "gap";
  key: string;
  /** Unset: anywhere in this channel. */
  at?: Address;
  since: number;
  until: number;
}

export type Incoming = IncomingMessage | IncomingTap | IncomingGap;

export interface Button {
  label: string;
  /** At most 64 bytes; comes back in the tap. */
  data: string;
  /** For services that can colour a button. */
  style?: "primary" | "danger";
}

export interface Outgoing {
  /** Markdown, with secrets already masked. May be empty beside a file. */
  text: string;
  /** Plain text, shown once at the very end. */
  footer?: string;
  /** Rows. Never given to a channel with neither `buttons` nor `fewButtons`. */
  buttons?: Button[][];
  file?: AttachedFile;
}

export interface SendOptions {
  /** The same for every try at this part; at most 50 characters. */
  key: string;
  /** If that message is gone, this one still arrives. */
  replyTo?: string;
  silent?: boolean;
  /** Progress that nobody will miss: refuse it with `retry` rather than wait for a rate limit. */
  live?: boolean;
}

export type Sent =
  | { ok: true; id: string }
  /** `retry`: a later try may work. `reason` names the cause and the fix, and holds no secret. */
  | ({ ok: false; retry: boolean; waitMs?: number } & Reason);

export type Health =
  | { state: "connecting" | "connected" }
  /** `offline` is the network's or the service's fault; `refused` needs the person. */
  | ({ state: "offline" | "refused" } & Reason);

export interface Received {
  /** Words to show for a tap. */
  toast?: string;
  /** The tap did its work, so a service that has no toasts need show nothing. */
  accepted?: boolean;
  /** The message came from someone who has not been let in. */
  stranger?: boolean;
}

export interface ChannelHost {
  /**
   * Resolves once the update is on disk. Only then may the service be told that it arrived. If it
   * rejects, the update must come again.
   */
  receive(incoming: Incoming): Promise<Received>;
  report(health: Health): void;
  /** Small JSON that outlives the process, such as a cursor. Each write is a ledger entry. */
  remembered: { get(key: string): unknown; set(key: string, value: unknown): void };
}

export interface MenuEntry {
  /** Without the slash. The channel maps names that its service refuses, both ways. */
  name: string;
  description: string;
}

export interface CheckOptions {
  language?: Language;
  /** Whether this home's gateway is running. Unset: unknown. */
  isRunning?: boolean;
}

/** A chat service. Only `download` and `expand` may reject; other failures are values. */
export interface Channel {
  readonly name: string;
  /** Without buttons, people answer with numbers. */
  readonly buttons: boolean;
  /** Its buttons are too few and small to stand alone, so they come beside the numbered options. */
  readonly fewButtons?: boolean;
  /** What its people mostly speak. It serves until a person's own language is known. */
  readonly language?: Language;
  /** How to write a command where the app keeps the slash for itself. Markdown. */
  readonly commandNote?: Wording<string>;
  /** Everyone who can reach it is the owner: the terminal, the console. */
  readonly local?: boolean;
  /** Nobody can answer here, so questions and failures go to the owner's chat. */
  readonly sendOnly?: boolean;
  /** Spotter's own, for a self-test: never the owner's chat, and not listed. */
  readonly hidden?: boolean;
  readonly uploadBytes: number;
  /** Returns at once, then connects and reconnects for ever. */
  start(host: ChannelHost): void;
  /** Stops receiving. Sending still works. */
  stop(): Promise<void>;
  /** Where to write to a person first. The same address as their own direct messages have. */
  directChat(user: string): Address;
  /**
   * Cuts a message into parts that each fit one of the service's messages; the same parts for the
   * same message. Buttons and footer go with the last part that can hold them.
   */
  split(message: Outgoing): Outgoing[] | Promise<Outgoing[]>;
  /** If the service refuses the formatting, the words are sent plainly. Ids are unique per chat. */
  send(to: Address, part: Outgoing, options: SendOptions): Promise<Sent>;
  /** An edit that changes nothing succeeds. Without it, there is no live message. */
  edit?(to: Address, id: string, part: Outgoing, options?: { live?: boolean }): Promise<Sent>;
  /** The pause after a run's live message has been written `writes` times. */
  livePause?(writes: number, to: Address): number;
  /** Only where removing leaves no trace. */
  remove?(to: Address, id: string): Promise<void>;
  /** Marks a person's message as stored, or as taken into a running turn. Best effort. */
  mark?(at: Address, id: string, stage: "received" | "taken"): Promise<void>;
  /** Fetches what the update only pointed to: quoted and forwarded messages. */
  expand?(message: IncomingMessage): Promise<IncomingMessage>;
  /** Rejects with words for the sender, also when the file is over the service's limit. */
  download?(attachment: Attachment): Promise<Uint8Array>;
  /** The service's own recogniser, for 16 kHz mono 16-bit PCM. */
  transcribe?(pcm: Uint8Array): Promise<string>;
  setMenu?(entries: MenuEntry[]): Promise<void>;
  /** Verifies credentials and set-up without `start`, and without disturbing a running gateway. */
  check?(options?: CheckOptions): Promise<Check[]>;
}

/** A channel's line in the registry. Its module loads no SDK until `open` is called. */
export interface ChannelPlugin {
  readonly name: string;
  /** The name of a chat app, in which a person can pair. `spotter setup` offers those that have one. */
  readonly title?: string;
  /** Where its credentials come from. `spotter setup` shows it before it asks for them. */
  readonly guide?: Wording<string>;
  readonly settings: Declarations;
  /** Throws a SettingsError if the channel is only half configured. */
  isConfigured(environment: Environment): boolean;
  /** Ids of the people who are admitted without pairing. The first is an owner. */
  allowedUsers(environment: Environment): string[];
  open(environment: Environment, log: Log): Promise<Channel>;
}
