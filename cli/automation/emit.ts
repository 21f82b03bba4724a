// An event is on disk when `spotter emit` succeeds, whether or not the gateway is up.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { writePrivately } from "../../adapters/host/home/files.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { madeUpKey } from "../../core/ports/trigger.ts";
import { readJson } from "../../core/system/json.ts";
import { draftOf, type Emission, spoolOf } from "../../features/automation/rules/emit.ts";
import { type Context, UsageError } from "../context.ts";

interface Receipt {
  id?: number;
  duplicate?: boolean;
  runs?: number[];
  outcome?: string;
}

export async function readPayload(context: Context): Promise<unknown> {
  const text = (await context.stdin()).replace(/^\uFEFF/, "").trimEnd();
  const json = readJson(text);
  return json === undefined ? text || undefined : json;
}

/** The receipt has no id if the event waits for the gateway. */
async function store(context: Context, { key = madeUpKey(), ...rest }: Emission): Promise<Receipt> {
  const emission = { ...rest, key };
  try {
    draftOf(emission);
  } catch (error) {
    throw new UsageError(reasonOf(error));
  }
  try {
    return await context.request<Receipt>("events.emit", emission);
  } catch (error) {
    if (!(error instanceof GatewayDown)) throw error;
    const file = join(spoolOf(context.home.state), `${Date.now()}-${randomUUID()}.json`);
    writePrivately(file, JSON.stringify(emission));
    // The gateway may have come up, and emptied the folder, just before. The key makes it one event.
    return context.request<Receipt>("events.emit", emission).catch(() => ({}));
  }
}

export async function emit(
  context: Context,
  type: string,
  options: { key?: string; json?: boolean },
): Promise<void> {
  const receipt = await store(context, {
    type,
    key: options.key,
    payload: await readPayload(context),
  });
  const { id, duplicate, runs = [], outcome } = receipt;
  const fate = [runs.length > 0 && `run ${runs.join(", ")}`, outcome].filter(Boolean).join("; ");
  const known = duplicate ? `That key was seen before, as event ${id}.` : `Event ${id}: ${fate}.`;
  // On stderr, so that a rule's command which emits has no result by that.
  if (options.json) context.show(options, receipt, "");
  else context.warn(id ? known : "Spotter is not running. The event is kept until it starts.");
}
