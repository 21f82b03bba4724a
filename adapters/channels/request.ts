// One HTTP exchange with a deadline and a size limit. Unlike `fetch` on Node 20, it takes the agent
// that a proxy needs. Its errors never hold the address, which may be a secret.

import http from "node:http";
import https from "node:https";
import { reasonOf } from "../../core/ports/log.ts";
import { WordedError } from "../../core/ports/reason.ts";
import { MEGABYTE } from "./upload.ts";
import { because } from "./wording.ts";

export const TRANSFER_TIMEOUT = 300_000;

class TooLarge extends Error {}

export interface Exchange {
  agent: http.Agent | undefined;
  maxBytes: number;
  timeout?: number;
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** Unset: POST with a body, and GET without. */
  method?: string;
  body?: Uint8Array | string;
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: Buffer;
}

export async function request(url: string, exchange: Exchange): Promise<Reply> {
  const { agent, headers, body, maxBytes, timeout = TRANSFER_TIMEOUT } = exchange;
  const transport = /^https:/i.test(url) ? https : http;
  const deadline = AbortSignal.timeout(timeout);
  const signal = exchange.signal ? AbortSignal.any([deadline, exchange.signal]) : deadline;
  const options = { method: exchange.method ?? (body ? "POST" : "GET"), agent, headers, signal };
  try {
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      transport.request(url, options, resolve).on("error", reject).end(body);
    });
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new TooLarge("file is too big");
      chunks.push(chunk);
    }
    const { statusCode: status = 0 } = response;
    return { status, headers: response.headers, body: Buffer.concat(chunks) };
  } catch (error) {
    throw deadline.aborted ? new Error("no answer in time") : error;
  }
}

/** Downloads what a person sent, from a link that the service gave. Rejects with words for them. */
export async function fetchAttachment(
  url: string,
  agent: http.Agent | undefined,
  headers?: Exchange["headers"],
): Promise<Reply> {
  try {
    const reply = await request(url, { agent, headers, maxBytes: 100 * MEGABYTE });
    if (reply.status !== 200) throw new Error(`status ${reply.status}`);
    return reply;
  } catch (error) {
    if (error instanceof TooLarge) throw new WordedError(because((say) => say.tooLarge));
    throw new WordedError(because((say) => say.notDownloaded(reasonOf(error))));
  }
}
