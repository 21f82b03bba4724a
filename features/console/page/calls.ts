// The page's calls to the gateway.
import type { Attachment } from "../../../core/ports/channel.ts";
import type { Tapped, Typed } from "../../../core/ports/console.ts";
import type { News } from "../web/site.ts";

export class SignedOut extends Error {}
export class Unreachable extends Error {}

const TOKEN = "spotter.token";
/** The gateway sends a line more often than this. */
const SILENCE_MS = 50_000;

/** Keeps the token of an address such as `spotter console` prints. Says whether it had one. */
export function keepToken(address: string): boolean {
  const [, token] = /(?:^|#token=)([\w-]{20,})$/.exec(address.trim()) ?? [];
  if (token) localStorage.setItem(TOKEN, token);
  return token !== undefined;
}

/** Voids the token. If the gateway cannot be reached, this browser still forgets it. */
export async function leave(): Promise<void> {
  const leaving = call("leave", { method: "POST", keepalive: true });
  localStorage.removeItem(TOKEN);
  await leaving.catch(() => {});
}

/** `crypto.randomUUID` is missing on plain HTTP. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

async function call(path: string, options: RequestInit = {}): Promise<Response> {
  const token = localStorage.getItem(TOKEN);
  if (!token) throw new SignedOut();
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch((cause) => {
    throw new Unreachable("", { cause });
  });
  if (response.status === 401) throw new SignedOut();
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

async function post<T>(path: string, value: object): Promise<T> {
  const body = value instanceof Blob ? value : JSON.stringify(value);
  return (await call(path, { method: "POST", body })).json();
}

export const say = (typed: Typed): Promise<unknown> => post("say", typed);
export const tap = (tapped: Tapped): Promise<{ toast?: string }> => post("tap", tapped);
export const ask = <T>(name: string, input?: object): Promise<T> => post("ask", { name, input });

export async function upload(file: File, kind: Attachment["kind"]): Promise<Attachment> {
  const { reference } = await post<{ reference: string }>("file", file);
  return { kind, reference, name: file.name, bytes: file.size };
}

export async function download(reference: string): Promise<Blob> {
  return (await call(`file?${new URLSearchParams({ reference })}`)).blob();
}

/** Ends or rejects when the connection is lost, also if it only falls silent. */
export async function* stream(limit: number, signal: AbortSignal): AsyncGenerator<News> {
  const { body } = await call(`stream?limit=${limit}`, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const silence = setTimeout(() => reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(silence));
    if (done) return;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
