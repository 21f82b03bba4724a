// The other direction: a rule's result goes to someone else's webhook. Redirects are not followed.
import { request as http } from "node:http";
import type { Environment } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";

const PATIENCE = 30_000;

/** Gives the status. Rejects if no answer came. */
export async function post(
  environment: Environment,
  url: string,
  headers: Record<string, string>,
  body: string,
  signal: AbortSignal,
): Promise<number> {
  const request = url.startsWith("https:") ? (await import("node:https")).request : http;
  const agent = await proxyAgentFor(url, undefined, environment);
  return new Promise<number>((resolve, reject) => {
    const call = request(url, { method: "POST", headers, agent, signal, timeout: PATIENCE });
    call.on("response", (response) => resolve(response.destroy().statusCode ?? 0));
    call.on("timeout", () => call.destroy(new Error("no answer in 30 seconds")));
    call.on("error", reject).end(body);
  }).finally(() => agent?.destroy());
}
