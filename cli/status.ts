import { chatApps } from "../adapters/channels/registry.ts";
import { GatewayDown } from "../adapters/host/control/client.ts";
import type { Health } from "../core/ports/channel.ts";
import { reasonOf } from "../core/ports/log.ts";
import type { Context } from "./context.ts";
import { isAlive, readHolders } from "./supervisor/lock.ts";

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

export async function showStatus(context: Context, options: { json?: boolean }): Promise<void> {
  try {
    const report = { running: true, ...(await readStatus(context)) };
    const pairing = `\n\nTo become the owner, send this code to the bot: **${report.pairingCode}**`;
    if (report.pairingCode) report.text += pairing;
    const markdown = options.json ? undefined : await import("./markdown.ts");
    context.show(options, report, markdown?.renderMarkdown(report.text, context.paint) ?? "");
  } catch (error) {
    const starting =
      error instanceof GatewayDown && isAlive(readHolders(context.home.root)?.supervisor);
    const text = starting
      ? "Spotter is starting. If that lasts, see `spotter logs`."
      : reasonOf(error);
    context.show(options, { running: false, starting, text }, text);
    process.exitCode = 1;
  }
}
