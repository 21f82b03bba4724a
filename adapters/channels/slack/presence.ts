// Tells an outage from the everyday change of connection, which Slack asks for every few hours.
import type { ChannelHost } from "../../../core/ports/channel.ts";

const TICK = 30_000;
const OUTAGE = 120_000;

export interface Presence {
  wasAway(): boolean;
  /** For each connection. Gives the function to call at its end. */
  begin(): () => void;
}

export function createPresence(remembered: ChannelHost["remembered"]): Presence {
  return {
    wasAway: () => Date.now() - Number(remembered.get("connected until") ?? 0) > OUTAGE,
    begin() {
      let until = Date.now();
      // It stands still from a sleep on, since the connection is found dead only after waking.
      const timer = setInterval(() => {
        if (Date.now() - until < OUTAGE) until = Date.now();
      }, TICK).unref();
      return () => {
        clearInterval(timer);
        try {
          remembered.set("connected until", until);
        } catch {
          // With the older time, the next connection counts as one after an outage.
        }
      };
    },
  };
}
