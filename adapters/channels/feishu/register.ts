// Creates a Feishu or Lark app for whoever scans a link, with all that Spotter needs asked for.

import { reasonOf } from "../../../core/ports/log.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import { FIRST_SCOPES, MESSAGE_EVENT, TAP_CALLBACK } from "./requirements.ts";
import { loadSdk } from "./sdk.ts";
import { because, type Words } from "./wording.ts";

export interface Registration {
  /** Show `url` as a QR code. It is valid for `seconds`. */
  onLink(url: string, seconds: number): void;
  /** For FEISHU_PROXY and the usual proxy variables. Default: the process's. */
  environment?: Environment;
  signal?: AbortSignal;
}

export interface RegisteredApp {
  appId: string;
  appSecret: string;
  domain: "feishu" | "lark";
  /** The person who scanned. Unset if Feishu does not say; then they pair with a code. */
  openId: string | undefined;
}

const TIMEOUT_MS = 15_000;

function explain(error: unknown, words: Words["register"]): string {
  const { code, description } = error as { code?: string; description?: string };
  if (code === "access_denied") return words.declined;
  if (code === "expired_token") return words.expired;
  if (code === "abort") return words.cancelled;
  return words.failed(description ?? reasonOf(error));
}

/** Rejects with words for the person, which hold no secret. */
export async function registerFeishuApp(registration: Registration): Promise<RegisteredApp> {
  const { onLink, signal, environment = process.env } = registration;
  const { registerApp, defaultHttpInstance: http } = loadSdk();
  const proxy = environment.FEISHU_PROXY?.trim();
  let isWaiting = false;

  // The SDK's registration takes no options for its requests, and always uses this instance.
  const routing = http.interceptors.request.use(async (request) => {
    const httpsAgent = await proxyAgentFor(request.url ?? "", proxy, environment);
    return Object.assign(request, { proxy: false, httpsAgent, timeout: TIMEOUT_MS });
  });
  // One dropped poll would end it, and lose an app that may already have been created.
  const patience = http.interceptors.response.use(undefined, (error) => {
    const isPassing = !error.response || error.response.status >= 500;
    return isWaiting && isPassing ? { error: "authorization_pending" } : Promise.reject(error);
  });
  try {
    const { client_id, client_secret, user_info } = await registerApp({
      source: "spotter",
      signal,
      appPreset: { name: "Spotter", desc: "Runs the coding agent on your own computer." },
      // Otherwise the phone offers apps that are in use, and Spotter would take their messages.
      createOnly: true,
      addons: {
        // Only these scopes, and not Feishu's broad template beside them.
        preset: false,
        scopes: { tenant: FIRST_SCOPES },
        events: { items: { tenant: [MESSAGE_EVENT] } },
        callbacks: { items: [TAP_CALLBACK] },
      },
      onQRCodeReady({ url, expireIn }) {
        isWaiting = true;
        onLink(url, expireIn);
      },
    });
    const domain = user_info?.tenant_brand === "lark" ? "lark" : "feishu";
    return { appId: client_id, appSecret: client_secret, domain, openId: user_info?.open_id };
  } catch (error) {
    throw new WordedError(because(({ register }) => register.next(explain(error, register))));
  } finally {
    http.interceptors.request.eject(routing);
    http.interceptors.response.eject(patience);
  }
}
