// A button carries only where to find its meaning, so a forged or ancient one can name nothing
// that was not offered in that very chat.
import { type Address, chatOf, type Letter, type Outbox } from "../../../core/kernel/index.ts";

export type Pressed = { letter: Letter; index: number } | { stop: number };

/** Names a letter also among those of other homes and of restored backups. */
export function stampOf({ id, createdAt }: Letter): string {
  return `${id}.${createdAt.toString(36)}`;
}

export function stopData(run: number): string {
  return `stop.${run}`;
}

export function readButton(outbox: Outbox, data: string, at: Address): Pressed | undefined {
  const [, run] = /^stop\.(\d{1,15})$/.exec(data) ?? [];
  if (run) return { stop: Number(run) };
  const [, stamp, id, index] = /^((\d{1,15})\.\w+)\.(\d+)$/.exec(data) ?? [];
  const letter = id ? outbox.get(Number(id)) : undefined;
  if (!letter || stampOf(letter) !== stamp || chatOf(letter.to) !== chatOf(at)) return undefined;
  return { letter, index: Number(index) };
}
