// What the gate and probation ask of a release, in a process of its own. Failing is exit code 1.

import { setTimeout as sleep } from "node:timers/promises";
import { channelPlugins } from "../../adapters/channels/registry.ts";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { shapeOf } from "../../adapters/host/releases/rehearsal.ts";
import { kernelOn, openLedger } from "../../adapters/host/sqlite/index.ts";
import type { Language } from "../../core/kernel/index.ts";
import { NO_LOG } from "../../core/ports/log.ts";
import type { Context } from "../context.ts";

/** Waits for the gateway, then for a message to go the whole way through it. */
export async function probe({ request }: Context): Promise<void> {
  for (;;) {
    try {
      return void (await request("self.probe"));
    } catch (error) {
      if (!(error instanceof GatewayDown)) throw error;
      await sleep(50);
    }
  }
}

/** Migrates a copy of the ledger and prints its shape. Reading and writing it must work. */
export function open({ print }: Context, ledger: string): void {
  const database = openLedger(ledger);
  const { runs, events, questions, outbox, records } = kernelOn(database);
  print(JSON.stringify(shapeOf(database)));
  const key = `${process.pid}:${Date.now()}`;
  const to = { channel: "trial", chat: key };
  const run = runs.enqueue({
    kind: "trial",
    lane: key,
    prompt: key,
    trust: "owner",
    priority: "person",
  });
  events.record({ source: "trial", key, type: "trial", trust: "owner", payload: key });
  questions.ask({ kind: "trial", key, lane: key, text: key, options: [], to: [to] });
  runs.start(run.id);
  runs.recordCall({
    run: run.id,
    reference: key,
    tool: key,
    fingerprint: key,
    summary: key,
    readOnly: true,
    state: "done",
  });
  runs.end(run.id, { state: "done", answer: key });
  records("trial").set(key, [runs.recent({}).length, runs.open().length, outbox.heads().length]);
  database.close();
}

/** Prints what would leave a gateway started now of no use in that channel. */
export async function settings(
  { print }: Context,
  channel: string,
  owner?: string,
  language?: Language,
): Promise<void> {
  const { faultsOfEdit } = await import("../doctor/edits.ts");
  print((await faultsOfEdit(process.env, channel, owner, language)).join("\n"));
  process.exit(); // An SDK may hold timers.
}

/** Prints nothing for a channel that is not configured, or has no service to reach. */
export async function reach({ environment, print }: Context, name: string): Promise<void> {
  const plugin = channelPlugins.find((it) => it.name === name && it.isConfigured(environment));
  const checks = await (await plugin?.open(environment, NO_LOG))?.check?.();
  if (checks) print(String(checks.every(({ state }) => state !== "failed")));
  process.exit(); // An SDK may hold timers.
}
