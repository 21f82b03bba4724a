// The console's chat as the ledger has it, so it outlives a restart and obeys `/forget`.
import type { Base } from "../../../core/domain/index.ts";
import type { Letter } from "../../../core/kernel/index.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import { type Bubble, bubbleOf, CONSOLE } from "../../../core/ports/console.ts";
import { outboxWording, render } from "../../chat/index.ts";

export interface History {
  /** Oldest first. */
  bubbles: Bubble[];
  hasEarlier: boolean;
}

const CHAT = `${CONSOLE}:owner`;
const NEWEST = "ORDER BY id DESC LIMIT ?";

function said({ kernel, secrets: { mask } }: Base, limit: number): Bubble[] {
  // A message that was refused has no text.
  const typed = "texts ->> '$.payload.text' IS NOT NULL AND texts ->> '$.payload.tapped' IS NULL";
  return kernel.events.table
    .select(`source = ? AND doc ->> 'type' = 'chat.message' AND ${typed} ${NEWEST}`, CONSOLE, limit)
    .map(({ payload }) => {
      const { id, sentAt, text, attachments } = payload as IncomingMessage;
      return { id, at: sentAt, mine: true, text: mask(text), files: attachments };
    });
}

function answered({ kernel, people, secrets: { mask } }: Base, limit: number): Bubble[] {
  const { table } = kernel.outbox;
  const sent = table.select(`state = 'sent' AND chat = ? ${NEWEST}`, CHAT, limit);
  const edits = "state = 'folded' AND chat = ? AND id > ? AND doc ->> 'updates' ORDER BY id";
  const latest = new Map(
    table.select(edits, CHAT, sent.at(-1)?.id ?? 0).map((it) => [it.updates, it]),
  );
  return sent.map((first: Letter) => {
    const letter = latest.get(first.id) ?? first;
    const question = kernel.questions.get(letter.question ?? 0);
    const words = outboxWording[question?.language ?? people.ownerLanguage()];
    const part = render(letter, { question, canTap: true, longest: Infinity, words, mask });
    return bubbleOf(first.parts[0] ?? "", first.createdAt, part);
  });
}

export function historyOf(base: Base, limit: number): History {
  const all = [...said(base, limit + 1).reverse(), ...answered(base, limit + 1).reverse()];
  all.sort((one, other) => one.at - other.at);
  return { bubbles: all.slice(-limit), hasEarlier: all.length > limit };
}
