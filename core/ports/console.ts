// What passes between the console's channel, its routes and its page.
import type { Language } from "../kernel/index.ts";
import type { Attachment, Button, Outgoing } from "./channel.ts";

export const CONSOLE = "console";
export const LARGEST_UPLOAD = 50 * 1024 * 1024;

/** It has either a `reference` to fetch it by, or its content. */
export interface BubbleFile {
  kind: Attachment["kind"];
  name?: string;
  reference?: string;
  text?: string;
}

/** One message on the page. A later one with the same id replaces it. */
export interface Bubble {
  id: string;
  at: number;
  /** The owner's own words, which are plain text. Spotter's are Markdown. */
  mine?: boolean;
  live?: boolean;
  text: string;
  footer?: string;
  buttons?: Button[][];
  files: BubbleFile[];
}

export type ChatUpdate = { kind: "bubble"; bubble: Bubble } | { kind: "removed"; id: string };

export interface Typed {
  /** The same for every try at sending it. */
  key: string;
  text: string;
  attachments: Attachment[];
  language?: Language;
}

export interface Tapped {
  key: string;
  messageId: string;
  data: string;
  language?: Language;
}

/** The channel, as its routes use it. */
export interface ConsoleChat {
  /** Resolves once the message is on disk. */
  say(typed: Typed): Promise<void>;
  tap(tapped: Tapped): Promise<{ toast?: string }>;
  /** Shows the progress under way, and then every change, until the returned function is called. */
  watch(watcher: (update: ChatUpdate) => void): () => void;
  /** Gives the reference for an attachment. */
  upload(bytes: Uint8Array): Promise<string>;
  /** A sent file's reference is its message's id. */
  download(file: { reference: string }): Promise<Uint8Array>;
}

/** Leaves out where a file lies on this machine. */
export function bubbleOf(id: string, at: number, { file, ...words }: Outgoing): Bubble {
  if (!file) return { id, at, ...words, files: [] };
  const { path, ...shown } = file;
  return { id, at, ...words, files: [{ ...shown, reference: path && id }] };
}
