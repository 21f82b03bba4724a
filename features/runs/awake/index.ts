// A sleeping machine answers nobody. It is kept awake during a run and, if wanted, on mains power.
import type { Base } from "../../../core/domain/index.ts";
import type { Power } from "../../../core/ports/power.ts";
import { literal, type Wording } from "../../../core/ports/wording.ts";

/** Idle sleep takes minutes, so no process is started in the way of a turn's first word. */
const SOON_MS = 3000;
const SUPPLY_MS = 60_000;
const AFTER_REFUSAL_MS = 600_000;

const refused: Wording<(reason: string) => string> = {
  en: (reason) =>
    `💤 This machine may fall asleep. ${reason}. If it never sleeps, set \`SPOTTER_KEEP_AWAKE=off\`.`,
  zh: (reason) =>
    `💤 这台机器可能会休眠。${reason}。如果它从不休眠，请设置 \`SPOTTER_KEEP_AWAKE=off\`。`,
};

export function keepAwake(base: Base, power: Power, onMains: boolean): void {
  const { kernel, log } = base;
  let hold: AbortController | undefined;
  let refusal: string | undefined;
  let isPlugged = false;
  let isStopped = false;
  let soon: NodeJS.Timeout | undefined;

  function decide(): void {
    clearTimeout(soon);
    soon = undefined;
    if (isStopped || (!isPlugged && kernel.runs.table.count("state = 'running'") === 0)) {
      hold?.abort();
      hold = undefined;
    } else if (!hold) void keep();
  }

  function decideSoon(): void {
    soon ??= setTimeout(decide, SOON_MS).unref();
  }

  async function keep(): Promise<void> {
    const mine = new AbortController();
    const before = refusal;
    [hold, refusal] = [mine, undefined];
    const reason = await power.keepAwake(mine.signal);
    if (!reason) return;
    if (reason !== before) log.warn("The machine cannot be kept awake", { reason });
    refusal = reason;
    setTimeout(() => {
      if (hold === mine) hold = undefined;
      decide();
    }, AFTER_REFUSAL_MS).unref();
  }

  async function watchSupply(): Promise<void> {
    isPlugged = !(await power.isOnBattery());
    decide();
    if (!isStopped) setTimeout(watchSupply, SUPPLY_MS).unref();
  }

  base.status.add("awake", (language) =>
    refusal ? [refused[language](literal(refusal.replace(/\.$/, "")))] : [],
  );
  base.lifecycle.push({
    start(): void {
      kernel.listen((changes) => changes.some(({ noun }) => noun === "runs") && decideSoon());
      if (onMains) setTimeout(watchSupply, SOON_MS).unref();
    },
    stop(): void {
      isStopped = true;
      decide();
    },
  });
}
