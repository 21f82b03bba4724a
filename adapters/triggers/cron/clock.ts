// The ledger knows up to when a schedule was served; a timer is only a reason to look. However many
// ticks were missed, they become one event, whose key is the first of them. node-cron's own timer
// cannot do this: it runs no tick that passed during sleep or downtime.
import { reasonOf } from "../../../core/ports/log.ts";
import type { Tick, TriggerHost, Watch } from "../../../core/ports/trigger.ts";
import { instantOf, offsetAt } from "./zone.ts";

/** Timers stand still while the machine sleeps, and do not follow a clock that is set. */
const LONGEST_WAIT = 60_000;
const LATE_AFTER = 2 * LONGEST_WAIT;
/** As in Unix cron, a clock that goes back by more than this was corrected, and is believed. */
const CORRECTION = 3 * 3_600_000;

export interface Times {
  zone: string;
  next(after: number): number | undefined;
  /** Its times are times of day, which a change of zone must not bring round again. */
  fixed?: boolean;
  once?: boolean;
}

interface Served {
  until: number;
  zone: string;
  /** A tick was served at `until`. */
  ticked?: boolean;
}

export function keepTime(times: Times, host: TriggerHost): Watch {
  const { zone, once } = times;
  const stored = host.cursor.get() as Served | undefined;
  let served: Served = stored ?? { until: host.now(), zone };
  if (!stored) host.cursor.set(served);
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  function firstDue(): number | undefined {
    if (once) return served.ticked ? undefined : times.next(-Infinity);
    const { until, ticked } = served;
    if (!ticked || !times.fixed || served.zone === zone) return times.next(until);
    return times.next(Math.max(until, instantOf(until + offsetAt(until, served.zone), zone)));
  }

  async function serve(due: number, now: number): Promise<void> {
    const late = now - due > LATE_AFTER && (times.next(now - LATE_AFTER) ?? Infinity) > now;
    const payload: Tick = { due: new Date(due).toISOString(), ...(late && { late }) };
    const { duplicate } = await host.emit({ key: payload.due, payload });
    // A tick that was stored just before a crash does not stand for those missed since.
    served = { until: duplicate ? due : now, zone, ticked: true };
    host.cursor.set(served);
  }

  let due = firstDue();
  async function look(): Promise<void> {
    const now = host.now();
    let wait = LONGEST_WAIT;
    try {
      if (!once && served.until > now + CORRECTION) {
        served = { until: now, zone };
        host.cursor.set(served);
        due = firstDue();
      }
      if (due !== undefined && due <= now) {
        await serve(due, now);
        due = firstDue();
      }
      if (due === undefined) return;
      wait = Math.min(wait, due - host.now());
    } catch (error) {
      host.log.error("A schedule's tick could not be stored", { reason: reasonOf(error) });
    }
    if (!stopped) timer = setTimeout(wake, Math.max(wait, 0)).unref();
  }

  let looking = Promise.resolve();
  function wake(): void {
    looking = look();
  }
  timer = setTimeout(wake, 0).unref();

  return {
    stop() {
      stopped = true;
      clearTimeout(timer);
      return looking;
    },
    next(count) {
      const found: number[] = [];
      for (let time = due; time !== undefined && found.length < count; ) {
        found.push(time);
        time = once ? undefined : times.next(Math.max(time, host.now()));
      }
      return found;
    },
  };
}
