// Downloads what a message carries. The prompt names each file; where it lies is said when the run
// starts, since that depends on where the agent works.

import { basename, extname } from "node:path";
import { type ChatContext, markSet } from "../../../core/domain/index.ts";
import type { Kernel, Run, Work } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import type { Attachment } from "../../../core/ports/channel.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { ScopePart } from "../../../core/ports/scope.ts";
import { code, fill, literal } from "../../../core/ports/wording.ts";
import { isInside } from "../../../core/system/paths.ts";
import { type Guarding, ownTurn, type Preparation } from "../../runs/index.ts";
import type { Reading } from "../hooks.ts";
import { safeName } from "./names.ts";
import { fitsModel, pictureIn } from "./picture.ts";
import wherePrompt from "./prompts/where.md?raw";
import { type FileStore, idOf } from "./store.ts";
import { wording } from "./wording.ts";

/** The store's folders that came with a run's messages. */
export const attached = markSet("file:");

function pictureName(given: string | undefined, type: string): string {
  const name = safeName(given, "picture");
  const extension = extname(name);
  const isRight = extension.toLowerCase().replace("jpeg", "jpg") === `.${type}`;
  return isRight ? name : `${basename(name, extension)}.${type}`;
}

export class Receiving {
  readonly #kernel: Kernel;
  readonly #store: FileStore;

  constructor(kernel: Kernel, store: FileStore) {
    this.#kernel = kernel;
    this.#store = store;
  }

  async read(reading: Reading, context: ChatContext): Promise<void> {
    if (reading.outcome) return;
    const { attachments, quoted, forwarded, id: replyTo } = reading.message;
    const all = [...attachments, ...(quoted?.attachments ?? [])];
    const wanted = all.filter(({ kind }) => kind !== "voice");
    const words = wording[context.language];
    const problems: string[] = [];
    for (const [index, attachment] of wanted.entries()) {
      const origin = attachments.includes(attachment) ? "Attached" : "In the quoted message";
      try {
        reading.notes.push(`[${origin}: ${await this.#take(attachment, index, reading, context)}]`);
      } catch (error) {
        const name = safeName(attachment.name, attachment.kind);
        problems.push(words.notReceived(code(name), literal(reasonIn(error, context.language))));
        reading.notes.push(`[${origin}: "${name}", which did not arrive. The person was told.]`);
      }
    }
    if (problems.length === 0) return;
    this.#kernel.outbox.post({ to: context.at, message: { text: problems.join("\n") }, replyTo });
    if (problems.length === all.length && !reading.text && !forwarded) {
      reading.outcome = "its file could not be downloaded";
    }
  }

  /** Says what the agent has been given. */
  async #take(
    attachment: Attachment,
    index: number,
    reading: Reading,
    { conversation, language }: ChatContext,
  ): Promise<string> {
    const { channel, message } = reading;
    if (!channel.download) throw new Error(wording[language].noDownloads);
    const bytes = await channel.download(attachment);
    const picture = pictureIn(bytes);
    const name = picture ? pictureName(attachment.name, picture.type) : attachment.name;
    const folder = idOf(channel.name, message.key, index);
    const downloads = this.#store.downloadsOf(conversation.key);
    const path = await this.#store.put(downloads, folder, safeName(name, attachment.kind), bytes);
    const shown = `"${basename(path)}"`;
    reading.labels = attached.add(folder, reading);
    if (picture && fitsModel(picture, bytes.length)) {
      reading.images.push(path);
      return `the picture ${shown}`;
    }
    reading.labels = ownTurn.set(true, reading);
    if (picture) return `the picture ${shown}, too large to show here; read its file`;
    if (attachment.kind !== "picture") return `the file ${shown}, ${bytes.length} bytes`;
    return `${shown}, sent as a picture, but damaged or not PNG, JPEG, GIF or WebP`;
  }

  async prepare(run: Run): Promise<Preparation | undefined> {
    const folders = attached.of(run);
    if (folders.length === 0 || !run.conversation) return undefined;
    const downloads = this.#store.downloadsOf(run.conversation);
    const files = (await Promise.all(folders.map((it) => this.#store.list(downloads, it)))).flat();
    if (files.length === 0) return undefined;
    return { files, note: fill(wherePrompt, { paths: files.map((it) => `- ${it}`).join("\n") }) };
  }

  /** What a person sent stays readable in the later turns of their conversation. */
  scope({ conversation }: Work): ScopePart {
    return { shown: conversation ? [this.#store.downloadsOf(conversation)] : [] };
  }

  guard({ conversation }: Run, { kind, paths }: ToolCall): Guarding | undefined {
    if (!conversation || kind !== "read" || paths.length === 0) return undefined;
    const downloads = this.#store.downloadsOf(conversation);
    return paths.every((path) => isInside(downloads, path)) ? { decision: "allow" } : undefined;
  }
}
