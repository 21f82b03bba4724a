// A file appears under its name only once its checksum is right. A download that broke off goes on
// where it stopped.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream/promises";
import type { Environment } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";

export interface Wanted {
  url: string;
  path: string;
  bytes: number;
  sha256: string;
}

const SILENCE_MS = 20_000;
const MOST_REDIRECTS = 5;

export async function checksumOf(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function open(start: string, from: number, env: Environment): Promise<http.IncomingMessage> {
  for (let url = start, hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const agent = await proxyAgentFor(url, undefined, env);
    const options = {
      agent,
      timeout: SILENCE_MS,
      headers: from ? { range: `bytes=${from}-` } : {},
    };
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const request = (url.startsWith("https:") ? https : http).get(url, options, resolve);
      request.on("error", reject).on("timeout", () => request.destroy(new Error("no answer")));
    });
    if (response.statusCode === 200 || response.statusCode === 206) return response;
    response.destroy();
    if (!response.headers.location) throw new Error(`status ${response.statusCode}`);
    url = new URL(response.headers.location, url).href;
  }
  throw new Error("too many redirects");
}

export async function download(
  { url, path, bytes, sha256 }: Wanted,
  env: Environment,
  progress: (share: number) => void,
): Promise<void> {
  if ((await checksumOf(path)) === sha256) return;
  const part = `${path}.part`;
  let have = statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  if (have < bytes) {
    const response = await open(url, have, env);
    if (response.statusCode === 200) have = 0;
    const file = createWriteStream(part, { flags: have ? "a" : "w" });
    await pipeline(
      response,
      async function* (chunks: AsyncIterable<Buffer>) {
        for await (const chunk of chunks) {
          have += chunk.length;
          yield chunk;
          if (have > bytes) return;
          progress(have / bytes);
        }
      },
      file,
    );
  }
  if ((await checksumOf(part)) === sha256) return rename(part, path);
  await rm(part);
  throw new Error("its checksum is wrong");
}
