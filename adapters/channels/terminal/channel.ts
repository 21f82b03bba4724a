// The chat of `spotter chat`. A message that no terminal is there to show waits in a file.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Address, Language } from "../../../core/kernel/index.ts";
import type { Channel, Outgoing, Sent } from "../../../core/ports/channel.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { LocalChannel, OWNER } from "../local.ts";
import { because } from "../wording.ts";

export const TERMINAL = "terminal";
const LIVE = "live-";
const LIVE_PAUSE = 60;

/** `live` replaces the progress on screen, and ends it when empty. `missed` arrived earlier. */
export interface Shown {
  kind: "message" | "missed" | "live";
  /** Markdown. */
  text: string;
  footer?: string;
  /** The path of a file that came with it. */
  file?: string;
}

export type Watcher = (shown: Shown) => void;

export class TerminalChannel extends LocalChannel implements Channel {
  readonly name = TERMINAL;
  readonly buttons = false;
  readonly uploadBytes = Number.MAX_SAFE_INTEGER;
  readonly #missedFile: string;
  readonly #watchers = new Set<Watcher>();

  constructor(folder: string) {
    super();
    this.#missedFile = join(folder, "missed.jsonl");
  }

  livePause(): number {
    return LIVE_PAUSE;
  }

  async send(_to: Address, part: Outgoing, { live }: { live?: boolean }): Promise<Sent> {
    return this.#show(`${live ? LIVE : ""}${randomUUID()}`, part, live);
  }

  /** What has scrolled by cannot change, so only progress is edited. */
  async edit(
    _to: Address,
    id: string,
    part: Outgoing,
    options?: { live?: boolean },
  ): Promise<Sent> {
    return id.startsWith(LIVE) ? this.#show(id, part, options?.live) : { ok: true, id };
  }

  async remove(to: Address, id: string): Promise<void> {
    await this.edit(to, id, { text: "" }, { live: true });
  }

  /** Resolves once the message is on disk. A repeated key is ignored. */
  async say(key: string, text: string, language?: Language): Promise<void> {
    if (!this.host) throw new Error("Spotter is starting or stopping. Try again in a moment.");
    const from = { id: OWNER, name: "Terminal", language };
    const where = { at: this.directChat(), direct: true, sentAt: Date.now() };
    await this.host.receive({
      kind: "message",
      key,
      id: key,
      from,
      ...where,
      text,
      attachments: [],
    });
  }

  /** Shows what was missed, and then everything, until the returned function is called. */
  watch(watcher: Watcher): () => void {
    const missed = existsSync(this.#missedFile) ? readFileSync(this.#missedFile, "utf8") : "";
    for (const line of missed.split("\n")) {
      try {
        watcher({ ...JSON.parse(line), kind: "missed" });
      } catch {
        // A line cut short by a crash was never accepted, so its letter comes again.
      }
    }
    rmSync(this.#missedFile, { force: true });
    this.#watchers.add(watcher);
    return () => this.#watchers.delete(watcher);
  }

  #show(id: string, { text, footer, file }: Outgoing, live = false): Sent {
    const shown: Shown = {
      kind: live ? "live" : "message",
      text: [text, file?.text].filter(Boolean).join("\n\n"),
      footer,
      file: file?.path,
    };
    for (const watcher of this.#watchers) watcher(shown);
    if (live || this.#watchers.size > 0) return { ok: true, id };
    try {
      mkdirSync(dirname(this.#missedFile), { recursive: true, mode: 0o700 });
      appendFileSync(this.#missedFile, `\n${JSON.stringify(shown)}`, { mode: 0o600, flush: true });
      return { ok: true, id };
    } catch (error) {
      return { ok: false, retry: true, ...because((say) => say.notKept(reasonOf(error))) };
    }
  }
}
