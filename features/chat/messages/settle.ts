import type { Kernel } from "../../../core/kernel/index.ts";
import type { ChatContext, Reading, Reply } from "../../../core/ports/feature.ts";

interface Settled {
  event: { id: number };
  reading: Reading;
  context: ChatContext;
}

/** Records what became of a message, together with the reply to it. */
export function settle(
  kernel: Kernel,
  { event, reading, context }: Settled,
  fate: { runs?: number[]; outcome?: string },
  reply?: Reply,
): void {
  kernel.transaction(() => {
    kernel.events.settle(event.id, fate);
    if (!reply) return;
    const message = typeof reply === "string" ? { text: reply } : reply;
    const replyTo = reading.message.direct ? undefined : reading.message.id;
    kernel.outbox.post({ to: context.at, message, replyTo, silent: true });
  });
}
