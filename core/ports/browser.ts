export interface Visit {
  /** On loopback. */
  url: URL;
  size: "phone" | "desktop";
  /** All that the page may reach, as `host` or `host:port`. Unset: anything. */
  reaches?: string[];
}

export interface Capture {
  /** A PNG. */
  picture: Uint8Array;
  /** The first of those in the page's console, and what it threw. */
  errors: string[];
  /** What it tried to reach, and was not let, or what held its picture up. */
  blocked: string[];
}

/** Opens the page in a fresh profile, within a time limit. Rejects with words for a person. */
export type CapturePage = (visit: Visit, signal: AbortSignal) => Promise<Capture>;

/** By its spelling alone: no name is looked up. `hostname` is a parsed URL's. */
export function isLoopback({ protocol, hostname }: URL): boolean {
  const isHere = /^(([\w-]+\.)*localhost|127\.\d+\.\d+\.\d+|\[::1\])$/.test(hostname);
  return isHere && (protocol === "http:" || protocol === "https:");
}

export function portOf({ port, protocol }: URL): string {
  return port || (protocol === "https:" ? "443" : "80");
}
