// Makes one turn of one or more messages. What others wrote is quoted, never given as the order.

import { type ChatContext, type Reply, rethrow } from "../../../core/domain/index.ts";
import type { Event, Kernel, Question, Run, RunDraft } from "../../../core/kernel/index.ts";
import { fill } from "../../../core/ports/wording.ts";
import { quote } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import type { Reading } from "../hooks.ts";
import forwardedPrompt from "./prompts/forwarded.md?raw";
import quotedPrompt from "./prompts/quoted.md?raw";
import { isHere, wasOnScreen } from "./screen.ts";
import { settings } from "./settings.ts";
import { wording } from "./wording.ts";

/** A message that has been read, and is not settled yet. */
export interface Read {
  event: Event;
  reading: Reading;
  context: ChatContext;
  /** It came with `/queue`, and leaves the running turn and its questions alone. */
  patient?: boolean;
}

const LONGEST_QUOTE = 12_000;

/** Records what became of a message, together with the reply to it. */
export function settle(
  kernel: Kernel,
  { event, reading, context }: Read,
  fate: { runs?: number[]; outcome?: string },
  reply?: Reply,
  command?: string,
): void {
  kernel.transaction(() => {
    kernel.events.settle(event.id, fate);
    if (!reply) return;
    const message = typeof reply === "string" ? { text: reply } : reply;
    const replyTo = reading.message.direct ? undefined : reading.message.id;
    kernel.outbox.post({ to: context.at, message, replyTo, command, silent: true });
  });
}

function promptOf({ reading, context }: Read): string {
  const { text, notes, message } = reading;
  const whole = message.quoted?.selected ? undefined : context.quoted?.message.text;
  const quoted = whole || message.quoted?.text;
  return [
    text,
    quoted && fill(quotedPrompt, { text: quote(quoted.slice(0, LONGEST_QUOTE).toWellFormed()) }),
    message.forwarded && fill(forwardedPrompt, { text: quote(message.forwarded) }),
    ...notes,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** It waits on an approval or a choice, and nothing else in its lane can go by. */
export function blocksLane({ state, aside }: Run): boolean {
  return state === "waiting" && !aside;
}

export class Turns {
  readonly #base: ChatBase;
  readonly #queueDepth: number;

  constructor(base: ChatBase) {
    this.#base = base;
    this.#queueDepth = base.settings(settings).SPOTTER_QUEUE_DEPTH;
  }

  begin(reads: Read[]): void {
    const { kernel, runs } = this.#base;
    const last = reads.at(-1) as Read;
    const { person, language } = last.context;
    const words = wording[language];
    const refuse = (outcome: string, reply: string): void =>
      kernel.transaction(() => {
        for (const read of reads)
          settle(kernel, read, { outcome }, read === last ? reply : undefined);
      });
    const prompt = reads.map(promptOf).filter(Boolean).join("\n\n");
    const images = reads.flatMap(({ reading }) => reading.images);
    if (!prompt && images.length === 0) return refuse("it holds nothing to read", words.empty);

    const patient = reads.some((read) => read.patient);
    const run = kernel.transaction(() => {
      const draft = this.#draft(reads, prompt, images);
      const ahead = kernel.runs.countOpen(draft.lane);
      if (ahead >= this.#queueDepth) return undefined;
      const queued = kernel.runs.enqueue(patient ? { ...draft, patient } : draft);
      const reply = patient && ahead > 0 ? words.queued : undefined;
      for (const read of reads)
        settle(kernel, read, { runs: [queued.id] }, read === last ? reply : undefined);
      return queued;
    });
    if (!run) return refuse("the queue is full", words.tooMany(this.#queueDepth));
    if (patient) return;
    // Only a question that was on screen is refused by writing something else.
    const passed = kernel.runs
      .inState("waiting")
      .find((it) => it.lane === run.lane && blocksLane(it));
    const questions = passed ? kernel.questions.of(passed.id) : [];
    const wasSeen = ({ id, state, askedAt }: Question): boolean => {
      const here = kernel.outbox.showing(id).filter((letter) => isHere(letter, last.context));
      if (state !== "open") return false;
      // A member's approval is in an owner's chat, and the member was told of it.
      if (here.length === 0) return askedAt <= last.event.at;
      return here.some((letter) => wasOnScreen(kernel, letter, last.context));
    };
    if (passed && questions.some(wasSeen)) void runs.runner.supersede(passed.id, person.account);
  }

  /** A guest's words start no turn. */
  feedback(read: Read): void {
    const { kernel, hooks } = this.#base;
    const { reading, context } = read;
    const text = [reading.text, reading.message.forwarded].filter(Boolean).join("\n\n");
    kernel.transaction(() => {
      const [reply] = hooks.feedback.failing(rethrow).each(text, context);
      const outcome = "it is a guest's feedback";
      settle(kernel, read, { outcome }, reply ?? wording[context.language].noFeedback);
    });
  }

  #draft(reads: Read[], prompt: string, images: string[]): RunDraft {
    const { hooks, conversations } = this.#base;
    const { reading, context } =
      reads.find(({ context }) => context.quoted) ?? (reads.at(-1) as Read);
    const labels = Object.assign({}, ...reads.map((read) => read.reading.labels));
    const said = reads.map((read) => read.reading.text).find(Boolean);
    const work = {
      ...conversations.work(
        conversations.get(context.conversation.key) ?? context.conversation,
        prompt,
      ),
      title: said === prompt ? undefined : said?.slice(0, 200).toWellFormed(),
      images: images.length > 0 ? images : undefined,
      labels: Object.keys(labels).length > 0 ? labels : undefined,
      replyTo: reading.message.id,
    };
    const routed = hooks.route.failing(rethrow).fold(work, context);
    return { ...routed, orderedAt: reading.message.sentAt };
  }
}
