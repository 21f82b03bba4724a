import { chatApps } from "../adapters/channels/registry.ts";
import type { Health } from "../core/ports/channel.ts";
import type { Context } from "./context.ts";

export interface Status {
  pid: number;
  /** Markdown. */
  text: string;
  channels: Record<string, Health>;
  /** Set while a chat app is connected and nobody has paired. */
  pairingCode?: string;
  /** An owner can be reached in a chat app. */
  owner: boolean;
}

const PATIENCE = 10_000;

/** Rejects with GatewayDown if there is no gateway, and in words if it hangs. */
export async function readStatus({ request }: Context): Promise<Status> {
  const signal = AbortSignal.timeout(PATIENCE);
  const status = await request<Status>("status", {}, { signal }).catch((error) => {
    throw signal.aborted ? new Error("The gateway does not answer. See `spotter logs`.") : error;
  });
  const hasApp = chatApps.some(({ name }) => name in status.channels);
  return { ...status, pairingCode: hasApp ? status.pairingCode : undefined };
}
