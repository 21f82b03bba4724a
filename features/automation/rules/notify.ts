// A rule that only notifies. The payload's fields are shown as text, and a storm is one message.
import type { Event, Run } from "../../../core/kernel/index.ts";
import type { Tick } from "../../../core/ports/trigger.ts";
import { excerpt, formatTime, literal } from "../../../core/ports/wording.ts";
import { catchUp } from "../../chat/index.ts";
import { valuesAt } from "./filter.ts";
import { wording } from "./wording.ts";

const SHOWN = 10;
const LONGEST_FIELD = 500;

function render(template: string, { payload }: Event): string {
  return template.replace(/\{\{\s*([^{}\s]+)\s*\}\}/g, (_, path: string) => {
    const values = path === "payload" ? [payload] : valuesAt(payload, path);
    const texts = values.map((it) => (typeof it === "string" ? it : JSON.stringify(it ?? "")));
    return literal(excerpt(texts.join(", "), LONGEST_FIELD));
  });
}

export function notification(run: Run, events: Iterable<Event>, timezone: string): string {
  const words = wording[run.language ?? "en"];
  const counts = new Map<string, number>();
  let [more, due] = [0, ""];
  let gated: Event | undefined;
  const add = (event: Event): void => {
    const text = render(run.prompt, event).trim() || words.nothingInIt;
    if (counts.has(text) || counts.size < SHOWN) counts.set(text, (counts.get(text) ?? 0) + 1);
    else more += 1;
  };
  for (const event of events) {
    if (catchUp.of(run)) due ||= (event.payload as Tick | undefined)?.due ?? "";
    if (event.source.startsWith("gate:")) gated = event;
    else add(event);
  }
  if (gated) return render(run.prompt, gated);
  const lines = [...counts].map(([text, count]) => (count > 1 ? `${text} (×${count})` : text));
  const late = due && words.wasDue(formatTime(Date.parse(due), timezone));
  return [...lines, more > 0 && words.more(more), late].filter(Boolean).join("\n\n");
}
