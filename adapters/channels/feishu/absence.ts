// Feishu repeats an undelivered message for about six hours. After a longer absence only history
// has it, so once a chat no longer fits among those that are read, such an absence is owned up to.
// That is said once for each time that a chat drops out, and not after every night.
import type { ChannelHost } from "../../../core/ports/channel.ts";
import { type Memory, MOST_PLACES } from "./memory.ts";
import { because } from "./wording.ts";

export const PULSE_MS = 3_600_000;
const REPEATS_FOR_MS = 6 * 3_600_000;

/** A pulse that comes late has slept, and its connection will soon be found dead. */
export function notePulse(memory: Memory): void {
  if (Date.now() - (memory.presentAt ?? 0) < 2 * PULSE_MS) memory.presentAt = Date.now();
}

export async function noteConnection(memory: Memory, host: ChannelHost): Promise<void> {
  const [since, until] = [memory.presentAt, Date.now()];
  if (since === undefined || until - since < PULSE_MS / 2) return;
  if (until - since > REPEATS_FOR_MS) {
    const reason = because((say) => say.onlyLatestChats(MOST_PLACES));
    await host.receive({ kind: "gap", key: `gap/${since}`, since, until, ...reason });
    memory.presentAt = undefined;
  } else memory.presentAt = until;
}
