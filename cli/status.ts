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

/** The channels on which a person can pair. */
export const APP_TITLES: Record<string, string> = {
  telegram: "Telegram",
  feishu: "Feishu / Lark",
  dingtalk: "DingTalk",
  wecom: "WeCom",
};

const PATIENCE = 10_000;

/** Rejects with GatewayDown if there is no gateway, and in words if it hangs. */
export async function readStatus({ request }: Context): Promise<Status> {
  const signal = AbortSignal.timeout(PATIENCE);
  const status = await request<Status>("status", {}, { signal }).catch((error) => {
    throw signal.aborted ? new Error("The gateway does not answer. See `spotter logs`.") : error;
  });
  const hasApp = Object.keys(status.channels).some((name) => name in APP_TITLES);
  return { ...status, pairingCode: hasApp ? status.pairingCode : undefined };
}
