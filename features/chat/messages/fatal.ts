// A message that the gateway died of. It is tried once as plain text, and then set aside.
import type { Event, Kernel, Language } from "../../../core/kernel/index.ts";
import type { Stored } from "./intake.ts";
import { wording } from "./wording.ts";

export function flightKeyOf({ id, at }: Event): string {
  return `event.${id}.${at}`;
}

/** Tells the sender. Gives the bare words to go on with, or nothing once it is set aside. */
export function afterDeath(
  kernel: Kernel,
  event: Event,
  strikes: number,
  language: Language,
): Stored | undefined {
  const message = event.payload as Stored;
  const tell = (text: string): void =>
    void kernel.outbox.post({ to: message.at, message: { text }, replyTo: message.id });
  if (strikes > 1 || !message.text.trim()) {
    return kernel.transaction(() => {
      kernel.events.settle(event.id, { outcome: "it was set aside: the gateway died reading it" });
      tell(wording[language].setAside);
      return undefined;
    });
  }
  tell(wording[language].wordsOnly);
  return { ...message, attachments: [], quoted: undefined, forwarded: undefined };
}
