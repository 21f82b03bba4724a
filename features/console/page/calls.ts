// The page's calls to the gateway.
import type { Attachment } from "../../../core/ports/channel.ts";
import type { Tapped, Typed } from "../../../core/ports/console.ts";
import type { News } from "../web/site.ts";

export class SignedOut extends Error {}
export class Unreachable extends Error {}

export const TOKEN = "spotter.token";
/** The gateway sends a line every few seconds. */
const SILENCE_MS = 10_000;
const PATIENCE_MS = 30_000;

/** `crypto.randomUUID` is missing on plain HTTP. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

/** It gives up on a gateway that hangs, unless it is given a signal of its own, or null. */
export async function call(
  path: string,
  {
    token = localStorage.getItem(TOKEN),
    signal = AbortSignal.timeout(PATIENCE_MS),
    ...options
  }: RequestInit & { token?: string | null } = {},
): Promise<Response> {
  if (!token) throw new SignedOut();
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}`, { ...options, signal, headers }).catch((cause) => {
    throw new Unreachable("", { cause });
  });
  // A proxy answers for a gateway that is down.
  if ([502, 503, 504].includes(response.status)) throw new Unreachable();
  if (response.status === 401) throw new SignedOut();
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

async function post<T>(path: string, value: object): Promise<T> {
  return (await call(path, { method: "POST", body: JSON.stringify(value) })).json();
}

export const say = (typed: Typed): Promise<unknown> => post("say", typed);
export const tap = (tapped: Tapped): Promise<{ toast?: string }> => post("tap", tapped);
export const ask = <T>(name: string, input?: object): Promise<T> => post("ask", { name, input });

export async function upload(file: File, kind: Attachment["kind"]): Promise<Attachment> {
  const response = await call("file", { method: "POST", body: file, signal: null });
  const { reference } = await response.json();
  return { kind, reference, name: file.name, bytes: file.size };
}

export async function download(reference: string): Promise<Blob> {
  return (await call(`file?${new URLSearchParams({ reference })}`, { signal: null })).blob();
}

/** Ends or rejects when the connection is lost, also if it only falls silent or never answers. */
export async function* stream(limit: number, leaving: AbortSignal): AsyncGenerator<News> {
  const ending = new AbortController();
  const end = (): void => ending.abort();
  function heard<T>(next: Promise<T>): Promise<T> {
    const silence = setTimeout(end, SILENCE_MS);
    return next.finally(() => clearTimeout(silence));
  }
  leaving.addEventListener("abort", end, { signal: ending.signal });
  try {
    const { body } = await heard(call(`stream?limit=${limit}`, { signal: ending.signal }));
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    while (reader) {
      const { done, value } = await heard(reader.read());
      if (done) return;
      const lines = (rest + value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  } finally {
    end();
  }
}
