// Restart, rollback and update. The gateway does the work, so hanging up calls nothing off. A person
// at a terminal is shown the outcome, which comes from whichever gateway runs by then.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import type { Outcome, Taken } from "../../features/self/index.ts";
import type { Context } from "../context.ts";
import { readHolders, signal } from "../supervisor/lock.ts";
import { readState, rolledBack, writeState } from "../supervisor/state.ts";
import { awaitGateway, gatewayPid, isSupervised, start, stop } from "./background.ts";

async function give(context: Context, name: string, input: object): Promise<void> {
  const { request, print, warn } = context;
  const onEmit = (step: unknown): void => warn(`· ${step}`);
  const { text, order } = await request<Taken>(name, input, { onEmit }).catch((error) => {
    throw error instanceof GatewayDown ? error : new Error(plain(error.message));
  });
  if (text) print(text);
  if (!order) return;
  for (; isSupervised(context); await sleep(100)) {
    const outcome = await request<Outcome | null>("self.outcome", { order }).catch((error) => {
      if (!(error instanceof GatewayDown)) throw error;
    });
    if (outcome?.ok) return print(plain(outcome.text));
    if (outcome) throw new Error(plain(outcome.text));
  }
  throw new Error("Spotter stopped meanwhile. See `spotter logs`, then run `spotter start`.");
}

/** Without the marks around a headline and its block of errors. */
function plain(markdown: string): string {
  return markdown.replace(/^.*/, (line) => line.replaceAll("**", "")).replace(/^`{3,}\n?/gm, "");
}

/** Makes sure that a gateway answers. Says whether it had to be started for that. */
async function revive(context: Context): Promise<boolean> {
  if (context.environment.SPOTTER_TOKEN || (await gatewayPid(context))) return false;
  if (isSupervised(context)) {
    context.warn("The gateway does not answer, so Spotter is stopped and started.");
    await stop(context);
  }
  await start(context);
  return true;
}

export async function restart(context: Context, options: { plain?: boolean }): Promise<void> {
  const started = await revive(context);
  await give(context, "self.restart", { ...options, ifChanged: started });
}

export async function update(context: Context, from: string | undefined): Promise<void> {
  await revive(context);
  await give(context, "self.update", { from: from && existsSync(from) ? resolve(from) : from });
}

/** It needs no gateway, since the gateway may be what is broken. */
export async function rollBack(context: Context, options: object): Promise<void> {
  const { home, environment, print } = context;
  if (environment.SPOTTER_TOKEN || (await gatewayPid(context))) {
    return give(context, "self.rollback", options);
  }
  const state = readState(home.releases);
  const earlier = state && rolledBack(state);
  if (!earlier) throw new Error("There is no earlier release to go back to.");
  if (!isSupervised(context)) {
    writeState(home.releases, earlier);
    return print(`Rolled back to release ${earlier.good}. Run it with \`spotter start\`.`);
  }
  const { supervisor, gateway } = readHolders(home.root) ?? {};
  signal(supervisor, "SIGUSR2");
  if (!(await awaitGateway(context, () => isSupervised(context), gateway?.pid))) {
    throw new Error(`Release ${earlier.good} did not start either. See \`spotter logs\`.`);
  }
  print(`Rolled back to release ${earlier.good}.`);
}
