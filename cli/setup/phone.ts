// The steps that happen on the phone: pairing, a real tap, and a first answer.
import { setTimeout as sleep } from "node:timers/promises";
import { chatApps } from "../../adapters/channels/registry.ts";
import { hasEnded, type Run } from "../../core/kernel/index.ts";
import type { Context } from "../context.ts";
import { readStatus } from "../status.ts";
import type { Dialog } from "./dialog.ts";
import type { Words } from "./wording.ts";

const LOOK_PAUSE = 300;

async function until<T>(signal: AbortSignal, look: () => Promise<T | undefined>): Promise<T> {
  for (;;) {
    const found = await look();
    if (found) return found;
    await sleep(LOOK_PAUSE, undefined, { signal });
  }
}

/** Whether there is an owner, whose taps arrive as far as they were tried. */
export async function meetOwner(
  context: Context,
  dialog: Dialog,
  words: Words,
  waits: boolean,
): Promise<boolean> {
  const { request } = context;
  const { owner, pairingCode = "" } = await readStatus(context);
  const hasOwner = async (): Promise<boolean> => (await readStatus(context)).owner;
  if (!owner && !(await dialog.wait(words.pair(pairingCode), (signal) => until(signal, hasOwner))))
    return false;
  dialog.say(words.paired, "ok");
  if (!waits) return true;

  const tapped = await dialog.wait(words.tap, (signal) => request("people.probe", {}, { signal }));
  dialog.say(tapped ? words.tapped : words.notTapped, tapped ? "ok" : "warning");

  const fromPhone = async (): Promise<Run[]> =>
    (await request<Run[]>("runs.list")).filter(
      ({ priority, lane }) =>
        priority === "person" && chatApps.some(({ name }) => lane.startsWith(`${name}:`)),
    );
  const earlier = await fromPhone();
  if (earlier.some(({ state }) => state === "done")) return Boolean(tapped);
  const isNews = (run: Run): boolean =>
    (hasEnded(run) || run.state === "held") &&
    !earlier.some(({ id, state }) => id === run.id && state === run.state);
  const run = await dialog.wait(words.firstMessage, (signal) =>
    until(signal, async () => (await fromPhone()).find(isNews)),
  );
  if (run?.state === "done") dialog.say(words.answered, "ok");
  else if (run) dialog.say(words.notAnswered(run.id), "failed");
  return Boolean(tapped);
}
