// For a service that keeps no message for later: the line owns up to the time that it was away.

import type { ChannelHost } from "../../core/ports/channel.ts";
import type { Trouble } from "./failure.ts";
import { type Line, type Listener, stayConnected } from "./line.ts";
import { because, type Service } from "./wording.ts";

const PULSE = 10_000;
/** A longer pause between pulses was sleep. */
const LONGEST_PAUSE = 30_000;
/** Gaps that follow a notice within this time are told together, at its end. */
const NOTICE_EVERY = 300_000;
const HOUR = 3_600_000;

/** As `stayConnected`. `deafFor` is how long a dead connection can go unnoticed. */
export function listen(
  service: Service,
  host: ChannelHost,
  hold: (line: Line) => Promise<Trouble>,
  deafFor = 0,
): Listener {
  let aliveAt = Number(host.remembered.get("aliveAt") ?? 0);
  let savedAt = 0;
  let toldAt = Number.NEGATIVE_INFINITY;
  let untold: { since: number; until: number } | undefined;

  /** Keeps the time from which the next start counts its gap. */
  function save(): void {
    try {
      host.remembered.set("aliveAt", untold?.since ?? aliveAt);
      savedAt = aliveAt;
    } catch {
      // A full disk is reported by the line; an old mark only makes the next gap look wider.
    }
  }

  /** Called often while connected, so that a sleeping laptop shows as a gap too. */
  function alive({ signal, store }: Line, wasAway = false): void {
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

  return stayConnected(service, host, (line) => {
    let connectedAt = 0;
    let pulse: NodeJS.Timeout | undefined;
    function connected(): void {
      line.connected();
      alive(line, true);
      connectedAt = aliveAt;
      pulse = setInterval(() => alive(line), PULSE).unref();
    }
    return hold({ ...line, connected }).finally(() => {
      if (!pulse) return;
      clearInterval(pulse);
      alive(line);
      if (!line.signal.aborted) aliveAt = Math.max(connectedAt, aliveAt - deafFor);
    });
  });
}
