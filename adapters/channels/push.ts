// The receiving side of a service that pushes messages down a WebSocket and keeps none for later.
// It reconnects for ever, holds a message until it is stored, and owns up to the time it was away.

import type { ChannelHost, Health, Incoming, Received } from "../../core/ports/channel.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { createLock } from "../../core/system/lock.ts";
import { backoff, pause, reconnect } from "./reconnect.ts";
import { because, type Service } from "./wording.ts";

const PULSE = 10_000;
/** A longer pause between pulses was sleep. */
const LONGEST_PAUSE = 30_000;
/** Gaps that follow a notice within this time are told together, at its end. */
const NOTICE_EVERY = 300_000;
const HOUR = 3_600_000;

export type Trouble = Extract<Health, { reason: string }>;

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

/**
 * `hold` makes one connection and resolves when it has ended, with the reason. `deafFor` is how long
 * a dead connection can go unnoticed.
 */
export function listen(
  service: Service,
  host: ChannelHost,
  hold: (line: Line) => Promise<Trouble>,
  deafFor = 0,
): Listener {
  const stopping = new AbortController();
  const { signal } = stopping;
  let aliveAt = Number(host.remembered.get("aliveAt") ?? 0);
  let savedAt = 0;
  let connectedAt = 0;
  let toldAt = Number.NEGATIVE_INFINITY;
  let untold: { since: number; until: number } | undefined;
  let pulse: NodeJS.Timeout | undefined;
  let health: Health | undefined;
  const inOrder = createLock();

  function report(next: Health): void {
    if (!signal.aborted && JSON.stringify(next) !== JSON.stringify(health)) host.report(next);
    health = next;
  }

  async function persist(incoming: Incoming): Promise<Received | undefined> {
    for (let tries = 0; ; tries++) {
      try {
        const received = await host.receive(incoming);
        if (tries > 0 && pulse) report({ state: "connected" });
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

  /** Keeps the time from which the next start counts its gap. */
  function save(): void {
    try {
      host.remembered.set("aliveAt", untold?.since ?? aliveAt);
      savedAt = aliveAt;
    } catch {
      // A full disk is reported by `persist`; an old mark only makes the next gap look wider.
    }
  }

  /** Called often while connected, so that a sleeping laptop shows as a gap too. */
  function alive(wasAway = false): void {
    const [since, until] = [aliveAt, Date.now()];
    aliveAt = until;
    const isGap = since > 0 && (wasAway || until - since > LONGEST_PAUSE);
    if (isGap) untold = { since: Math.min(untold?.since ?? since, since), until };
    const gap = untold;
    if (gap && !signal.aborted && Math.abs(until - toldAt) >= NOTICE_EVERY) {
      toldAt = until;
      const reason = because((say) => say.keepsNothing(say.nameOf(service)));
      void store({ kind: "gap", key: `gap:${gap.since}`, ...gap, ...reason }).then((stored) => {
        if (!stored) return;
        untold = untold && untold !== gap ? { ...untold, since: gap.until } : undefined;
        save();
      });
    } else if (isGap || signal.aborted || until - savedAt >= HOUR) save();
  }

  function connected(): void {
    report({ state: "connected" });
    alive(true);
    connectedAt = aliveAt;
    pulse = setInterval(alive, PULSE).unref();
  }

  async function connect(): Promise<Trouble> {
    const proxy = `${service.en.toUpperCase()}_PROXY`;
    const trouble = await hold({ signal, connected, store }).catch(
      (error): Trouble => ({
        state: "offline",
        ...because((say) => say.unreachable(say.nameOf(service), reasonOf(error), proxy)),
      }),
    );
    if (pulse) alive();
    if (pulse && !signal.aborted) aliveAt = Math.max(connectedAt, aliveAt - deafFor);
    clearInterval(pulse);
    pulse = undefined;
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
