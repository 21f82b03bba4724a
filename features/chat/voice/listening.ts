// Turns voice messages into words. Whatever becomes of one, its sender sees what was heard or why
// nothing was.

import type { ChatContext, Reply } from "../../../core/domain/index.ts";
import { rethrow } from "../../../core/domain/index.ts";
import type { Message } from "../../../core/kernel/index.ts";
import type { Attachment, Channel } from "../../../core/ports/channel.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { Heard, Speech } from "../../../core/ports/speech.ts";
import { excerpt, fill, literal } from "../../../core/ports/wording.ts";
import { quote } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import { type FileStore, idOf } from "../files/store.ts";
import type { Reading } from "../hooks.ts";
import { Kept } from "./kept.ts";
import { transcripts } from "./orders.ts";
import passedOnPrompt from "./prompts/passed-on.md?raw";
import spokenPrompt from "./prompts/spoken.md?raw";
import { settings } from "./settings.ts";
import { commandSaid } from "./utterances.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { wording } from "./wording.ts";

type Turn = Pick<Reading, "text" | "notes" | "labels" | "spoken">;

/** Recognised words are never a `/command`: a mishearing must not change a setting. */
function lineOf(transcript: string): string {
  return transcript
    .replace(/^[\s/／]+/, "")
    .replace(/\s+/g, " ")
    .trim();
}

function addTo(turn: Turn, words: string, passedOn: boolean): void {
  if (passedOn) return void turn.notes.push(fill(passedOnPrompt, { text: quote(words) }));
  turn.text = [turn.text, words].filter(Boolean).join("\n\n");
  turn.labels = transcripts.add(idOf(words), turn);
  if (!turn.spoken) turn.notes.unshift(spokenPrompt.trim());
  turn.spoken = true;
}

const shown = (words: string): string => `🎤 ${literal(words)}`;

function troubleOf(heard: Heard, { language }: ChatContext): Message {
  const words = wording[language];
  if (heard.state === "heard") return { text: words.silence };
  if (heard.state === "unusable") return { text: words.unusable(literal(heard.reason)) };
  const reasons = heard.reasons.map((reason) => `- ${literal(reason)}`).join("\n");
  return {
    text: [reasons ? `${words.failed}\n${reasons}` : words.none, words.how].join("\n\n"),
    buttons: [[{ label: words.retry, command: "/retry" }]],
  };
}

export class Listening {
  readonly #base: ChatBase;
  readonly #speech: Speech;
  readonly #vocabulary: Vocabulary;
  /** How long the next clip is waited for. */
  readonly #pauseMs: number;
  readonly #kept: Kept;

  constructor(base: ChatBase, store: FileStore, speech: Speech, vocabulary: Vocabulary) {
    this.#base = base;
    this.#speech = speech;
    this.#vocabulary = vocabulary;
    this.#pauseMs = base.settings(settings).SPEECH_PAUSE;
    this.#kept = new Kept(base.kernel, store);
  }

  async read(reading: Reading, context: ChatContext): Promise<void> {
    const { kernel } = this.#base;
    const { message, channel } = reading;
    const { attachments, quoted, forwarded } = message;
    const clips = [...attachments, ...(quoted?.attachments ?? [])].filter(
      ({ kind }) => kind === "voice",
    );
    if (clips.length === 0 || reading.outcome) return;
    const tell = (said: Message, silent: boolean): void =>
      void kernel.outbox.post({ to: context.at, message: said, replyTo: message.id, silent });

    for (const [index, attachment] of clips.entries()) {
      const isQuoted = !attachments.includes(attachment);
      const passedOn = isQuoted || forwarded !== undefined;
      const { heard, audio } = await this.#fetch(attachment, channel, context);
      const words = heard.state === "heard" ? lineOf(heard.text) : "";
      if (words) {
        addTo(reading, words, passedOn);
        if (!isQuoted) tell({ text: shown(words) }, true);
        continue;
      }
      if (isQuoted) {
        reading.notes.push("[The quoted voice message could not be transcribed.]");
        tell({ text: wording[context.language].quoteUnheard }, true);
        continue;
      }
      const isKept = heard.state === "failed" && audio !== undefined;
      if (isKept) {
        const folder = idOf(channel.name, message.key, "voice", index);
        const clip = { conversation: context.conversation.key, folder, at: kernel.now(), passedOn };
        await this.#kept.keep(clip, audio, message.text);
      }
      tell(troubleOf(heard, context), false);
      // A caption alone is half an order. What else came with the clip is worth a turn.
      if (attachments.length > 1 || (message.text && !isKept)) {
        reading.notes.push("[A voice message gave no words. The person was told.]");
      } else {
        reading.outcome = isKept ? "no recogniser could take it" : "no words were heard in it";
        return;
      }
    }
    if (!reading.spoken) return;
    const isAlone = attachments.length === 1 && !message.text;
    reading.text = (isAlone && commandSaid(reading.text)) || reading.text;
    reading.waitMs = Math.max(reading.waitMs, this.#pauseMs);
  }

  async retry(context: ChatContext): Promise<Reply> {
    const { kernel, conversations, channels, hooks } = this.#base;
    const { conversation, at, quoted, language } = context;
    const clips = await this.#kept.latest(conversation.key);
    const [last] = kernel.runs.recent({ conversation: conversation.key }, 1);
    const failedAt = last && last.state !== "done" ? (last.endedAt ?? 0) : 0;
    // The button under a recording means that recording, whatever has failed since.
    const isMeant = quoted?.message.text.includes(wording[language].how) === true;
    if (!isMeant && clips.every((clip) => clip.at < failedAt)) return undefined;
    if (clips.length === 0) return wording[language].notKept;

    const turn: Turn = { text: "", notes: [], labels: {} };
    const lines: string[] = [];
    for (const { audio, caption, passedOn } of clips) {
      const heard = await this.#hear(audio, channels.get(at.channel), context);
      if (heard.state === "failed") return troubleOf(heard, context);
      const words = heard.state === "heard" ? lineOf(heard.text) : "";
      lines.push(words ? shown(words) : troubleOf(heard, context).text);
      if (caption) turn.text = [turn.text, caption].filter(Boolean).join("\n\n");
      // The moment for a "stop" has passed.
      if (words && (passedOn || !commandSaid(words))) addTo(turn, words, passedOn);
    }
    const prompt = [turn.text, ...turn.notes].filter(Boolean).join("\n\n");
    kernel.transaction(() => {
      for (const clip of clips) this.#kept.drop(clip);
      if (!prompt) return;
      const work = conversations.work(conversation, prompt);
      const title = excerpt(turn.text, 200) || undefined;
      const spoken = { ...work, title, labels: turn.labels };
      kernel.runs.enqueue(hooks.route.failing(rethrow).fold(spoken, context));
    });
    return lines.join("\n\n");
  }

  async #fetch(
    attachment: Attachment,
    channel: Channel,
    context: ChatContext,
  ): Promise<{ heard: Heard; audio?: Uint8Array }> {
    const { transcript: text } = attachment;
    if (text !== undefined) return { heard: { state: "heard", text } };
    let audio: Uint8Array;
    try {
      if (!channel.download) throw new Error("This chat cannot pass recordings on.");
      audio = await channel.download(attachment);
    } catch (error) {
      return { heard: { state: "unusable", reason: reasonIn(error, context.language) } };
    }
    return { heard: await this.#hear(audio, channel, context), audio };
  }

  async #hear(
    audio: Uint8Array,
    channel: Pick<Channel, "transcribe"> | undefined,
    { conversation, language }: ChatContext,
  ): Promise<Heard> {
    const transcribe = channel?.transcribe?.bind(channel);
    const { conversations } = this.#base;
    return this.#speech.hear(audio, {
      vocabulary: await this.#vocabulary(conversations.work(conversation, "")),
      language,
      service: transcribe,
    });
  }
}
