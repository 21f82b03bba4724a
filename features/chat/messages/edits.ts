// An edit comes after its message may have been carried out, so it starts nothing by itself. It is
// answered with the new words, and a button that sends them.
import type { Kernel } from "../../../core/kernel/index.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import type { Person } from "../../../core/ports/people.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { wording } from "./wording.ts";

const SHOWN = 300;

/** A file's reference may differ from one delivery to the next. */
function contentOf({ text, attachments }: IncomingMessage): string {
  return JSON.stringify([text, attachments?.map(({ name, bytes }) => [name, bytes])]);
}

export function answerEdit(kernel: Kernel, message: IncomingMessage, person: Person): void {
  const { at, text, id: replyTo } = message;
  const { events, outbox } = kernel;
  const keyOf = (edit: number): string => (edit ? `${message.key} edit ${edit}` : message.key);
  let edits = 0;
  while (events.find(at.channel, keyOf(edits + 1))) edits += 1;
  const before = events.find(at.channel, keyOf(edits))?.payload as IncomingMessage | undefined;
  // A service also reports a link's preview or a reaction as an edit.
  if (before && contentOf(before) === contentOf(message)) return;

  const words = wording[person.language];
  const canSend = text !== "" && message.attachments.length === 0 && person.role !== "guest";
  const notice = canSend
    ? {
        text: words.edited(literal(excerpt(text, SHOWN))),
        buttons: [[{ label: words.sendEdited, command: text, once: true }]],
      }
    : { text: words.editedFile };
  kernel.transaction(() => {
    const { account: actor, role: trust } = person;
    const draft = { source: at.channel, key: keyOf(edits + 1), type: "chat.edit", trust, actor };
    const { id } = events.record({ ...draft, inbox: true, payload: message });
    events.settle(id, { outcome: "it is an edit of an earlier message" });
    outbox.post({ to: at, message: notice, replyTo });
  });
}
