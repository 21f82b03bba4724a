// Several held letters as one message. Each keeps its whole text, and a repeat is counted.
import type { CommandButton, Language, Letter, Message, Run } from "../../../core/kernel/index.ts";
import { excerpt, formatTime, literal } from "../../../core/ports/wording.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { wording } from "./wording.ts";

const MOST_BUTTONS = 12;

export function inRows(buttons: CommandButton[], width: number): CommandButton[][] {
  const shown = buttons.slice(0, MOST_BUTTONS);
  return inGroupsOf(width, shown);
}

export function digestOf(
  items: { letter: Letter; run?: Run }[],
  timezone: string,
  language: Language,
): Message {
  const words = wording[language];
  const alike = new Map<string, { letter: Letter; title: string; count: number }>();
  for (const { letter, run } of items) {
    const title = excerpt(run?.title ?? run?.rule?.name ?? "Spotter", 40);
    const key = `${title}\n${letter.message.text}`;
    alike.set(key, { letter, title, count: (alike.get(key)?.count ?? 0) + 1 });
  }
  const entries = [...alike.values()];
  const sections = entries.map(({ letter, title, count }, index) => {
    const facts = [formatTime(letter.createdAt, timezone).slice(11), count > 1 && `×${count}`];
    return `**${index + 1}. ${literal(title)}** · ${facts.filter(Boolean).join(" · ")}\n\n${letter.message.text}`;
  });
  const buttons = entries.map(({ letter }, index) => ({
    label: words.open(index + 1),
    command: `/inbox open ${letter.id}`,
  }));
  return {
    text: [words.digest(items.length), ...sections].join("\n\n"),
    footer: words.toReply,
    buttons: inRows(buttons, 4),
  };
}
