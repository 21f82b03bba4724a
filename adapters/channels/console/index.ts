// The chat on the web page. Only progress and files are kept here: a page that was not open reads
// what it missed from the ledger.

import { randomUUID } from "node:crypto";
import type { Address, Language } from "../../../core/kernel/index.ts";
import type {
  Channel,
  Incoming,
  Outgoing,
  Sender,
  SendOptions,
  Sent,
} from "../../../core/ports/channel.ts";
import {
  type Bubble,
  bubbleOf,
  type ChatUpdate,
  CONSOLE,
  type ConsoleChat,
  LARGEST_UPLOAD,
  type Tapped,
  type Typed,
} from "../../../core/ports/console.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { LocalChannel, OWNER } from "../local.ts";
import { because } from "../wording.ts";
import type { Uploads } from "./uploads.ts";

const LIVE_PAUSE = 100;

const ownerIn = (language?: Language): Sender => ({ id: OWNER, name: "Owner", language });

export class ConsoleChannel extends LocalChannel implements Channel, ConsoleChat {
  readonly name = CONSOLE;
  readonly buttons = true;
  readonly uploadBytes = LARGEST_UPLOAD;
  readonly #uploads: () => Promise<Uploads>;
  readonly #watchers = new Set<(update: ChatUpdate) => void>();
  readonly #progress = new Map<string, Bubble>();

  constructor(folder: string, keepMs: number) {
    super();
    this.#uploads = async () => new (await import("./uploads.ts")).Uploads(folder, keepMs);
  }

  livePause(): number {
    return LIVE_PAUSE;
  }

  async send(to: Address, part: Outgoing, { key, live }: SendOptions): Promise<Sent> {
    try {
      if (part.file?.path) await (await this.#uploads()).copy(key, part.file.path);
    } catch (error) {
      const retry = (error as NodeJS.ErrnoException).code !== "ENOENT";
      return { ok: false, retry, ...because((say) => say.notKept(reasonOf(error))) };
    }
    return this.edit(to, key, part, { live });
  }

  async edit(_to: Address, id: string, part: Outgoing, how?: { live?: boolean }): Promise<Sent> {
    const at = this.#progress.get(id)?.at ?? Date.now();
    const bubble = { ...bubbleOf(id, at, part), live: how?.live };
    if (bubble.live) this.#progress.set(id, bubble);
    else this.#progress.delete(id);
    this.#show({ kind: "bubble", bubble });
    return { ok: true, id };
  }

  async remove(_to: Address, id: string): Promise<void> {
    this.#progress.delete(id);
    this.#show({ kind: "removed", id });
  }

  async say({ key, text, attachments, language }: Typed): Promise<void> {
    const sentAt = Date.now();
    const where = { from: ownerIn(language), at: this.directChat(), direct: true };
    await this.#receive({ kind: "message", key, id: key, ...where, sentAt, text, attachments });
    const bubble = { id: key, at: sentAt, mine: true, text, files: attachments };
    this.#show({ kind: "bubble", bubble });
  }

  tap({ language, ...tapped }: Tapped): Promise<{ toast?: string }> {
    const from = ownerIn(language);
    return this.#receive({ kind: "tap", ...tapped, from, at: this.directChat() });
  }

  watch(watcher: (update: ChatUpdate) => void): () => void {
    for (const bubble of this.#progress.values()) watcher({ kind: "bubble", bubble });
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  async upload(bytes: Uint8Array): Promise<string> {
    const reference = randomUUID();
    await (await this.#uploads()).put(reference, bytes);
    return reference;
  }

  async download({ reference }: { reference: string }): Promise<Uint8Array> {
    return (await this.#uploads()).read(reference);
  }

  async #receive(incoming: Incoming): Promise<{ toast?: string }> {
    if (!this.host) throw new Error("Spotter is stopping. Try again in a moment.");
    return this.host.receive(incoming);
  }

  #show(update: ChatUpdate): void {
    for (const watcher of this.#watchers) watcher(update);
  }
}
