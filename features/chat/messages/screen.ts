// What a person had on screen when they wrote. A letter counts once the service has accepted all of
// it, and only for a message that was both sent and stored after that.

import type { ChatContext } from "../../../core/domain/index.ts";
import { chatOf, type Event, type Kernel, type Letter } from "../../../core/kernel/index.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import type { Stored } from "./intake.ts";

/** Some services round their times down to the second, and no two clocks quite agree. */
const CLOCK_SLACK = 2000;
const LOOKED_BACK = 30;
const SHORTEST_QUOTE = 6;

/** Whether it is in the chat and topic where the person wrote, or is what they replied to. */
export function isHere({ id, to }: Letter, { at, quoted }: ChatContext): boolean {
  return chatOf(to) === chatOf(at) && (to.thread === at.thread || id === quoted?.id);
}

export function wasOnScreen(kernel: Kernel, letter: Letter, context: ChatContext): boolean {
  const { event, quoted } = context;
  if (letter.state !== "sent" || !isHere(letter, context)) return false;
  if (!event || letter.id === quoted?.id) return true;
  const { id, sentAt, isCounted } = event.payload as IncomingMessage;
  const shown = kernel.history("letters", letter.id).find(({ kind }) => kind === "sent");
  const [stored] = kernel.history("events", event.id);
  if (shown && stored && stored.seq < shown.seq) return false;
  if (isCounted && Number(id) < Number(letter.parts.at(-1))) return false;
  const early = (shown?.at ?? letter.createdAt) - sentAt - CLOCK_SLACK;
  return early <= 0 || early <= clockLead(kernel, event);
}

/**
 * How far this computer's clock is ahead of the service's: the least that its last messages seemed
 * to take on their way. One message alone cannot tell a clock from a delay.
 */
function clockLead(kernel: Kernel, { id, source, type }: Event): number {
  // The plus keeps SQLite from sorting all of the channel's events.
  const last = "+source = ? AND doc ->> 'type' = ? AND id <= ? ORDER BY id DESC LIMIT ?";
  const delays = kernel.events.table
    .select(last, source, type, id, LOOKED_BACK)
    .flatMap(({ at, payload }) => {
      const message = payload as Stored | undefined;
      return message?.sentAt && !message.tapped ? at - message.sentAt : [];
    });
  return delays.length > 1 ? Math.min(...delays) : 0;
}

/** The last letters that the person had on screen, newest first. */
export function onScreen(kernel: Kernel, context: ChatContext): Letter[] {
  return kernel.outbox
    .recent(context.at, LOOKED_BACK)
    .filter((letter) => wasOnScreen(kernel, letter, context));
}

/** The letter that a message replies to. Where a quote has only words, they must fit just one. */
export function letterQuoted(kernel: Kernel, { at, quoted }: IncomingMessage): Letter | undefined {
  if (!quoted || quoted.id) return quoted && kernel.outbox.shownAs(at, quoted.id);
  const bare = (text: string): string => text.replace(/```\w*|[^\p{L}\p{N}]/gu, "");
  const words = bare(quoted.text ?? "");
  // A quote may be cut short, or go on with the options and the footer.
  const [letter, another] = kernel.outbox.recent(at, LOOKED_BACK).filter(({ message }) => {
    const text = bare(message.text);
    const [shorter, longer] = text.length < words.length ? [text, words] : [words, text];
    return shorter.length >= SHORTEST_QUOTE && longer.startsWith(shorter);
  });
  return another ? undefined : letter;
}
