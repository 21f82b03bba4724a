// The receiving side of a service that pushes messages down a WebSocket. It reconnects for ever,
// and holds a message until it is stored.

import type { ChannelHost, Health, Incoming, Received } from "../../core/ports/channel.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { createLock } from "../../core/system/lock.ts";
import { CallFailure, type Trouble, troubleOf, unreachable } from "./failure.ts";
import { backoff, pause, reconnect } from "./reconnect.ts";
import { because, type Service } from "./wording.ts";

export interface Line {
  /** When it fires, the connection must end. */
  signal: AbortSignal;
  connected(): void;
  /** Stores in the order of the calls, and keeps trying. Unset only if the channel stopped first. */
  store(incoming: Incoming): Promise<Received | undefined>;
}

export interface Listener {
  stop(): Promise<void>;
}

/** `hold` makes one connection and resolves when it has ended, with the reason. */
export function stayConnected(
  service: Service,
  host: ChannelHost,
  hold: (line: Line) => Promise<Trouble>,
): Listener {
  const stopping = new AbortController();
  const { signal } = stopping;
  const inOrder = createLock();
  let health: Health | undefined;
  let isConnected = false;

  function report(next: Health): void {
    if (!signal.aborted && JSON.stringify(next) !== JSON.stringify(health)) host.report(next);
    health = next;
  }

  async function persist(incoming: Incoming): Promise<Received | undefined> {
    for (let tries = 0; ; tries++) {
      try {
        const received = await host.receive(incoming);
        if (tries > 0 && isConnected) report({ state: "connected" });
        return received;
      } catch (error) {
        if (signal.aborted) return undefined;
        const reason = because((say) => say.notStored(say.nameOf(service), reasonOf(error)));
        report({ state: "refused", ...reason });
        await pause(backoff(tries), signal);
      }
    }
  }

  function store(incoming: Incoming): Promise<Received | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return inOrder(() => persist(incoming));
  }

  function connected(): void {
    isConnected = true;
    report({ state: "connected" });
  }

  async function connect(): Promise<Trouble> {
    const trouble = await hold({ signal, connected, store }).catch((error) =>
      troubleOf(error instanceof CallFailure ? error : unreachable(service, reasonOf(error))),
    );
    isConnected = false;
    return trouble;
  }

  function ended(trouble: Trouble, failures: number): number {
    const refused = trouble.state === "refused";
    // One cut connection is everyday life.
    report(refused || failures > 1 ? trouble : { state: "connecting" });
    return refused ? 30_000 : backoff(failures);
  }

  report({ state: "connecting" });
  const running = reconnect(signal, { connect, ended });
  return {
    async stop() {
      stopping.abort();
      await Promise.all([running, inOrder(() => {})]);
    },
  };
}
