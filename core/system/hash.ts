// Hashes are stored, and name files and folders, so what these give for an input never changes.
import { createHash } from "node:crypto";
import { isObject } from "./json.ts";

/** In hex, cut to `length` digits. */
export function sha256(content: string | Uint8Array, length?: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, length);
}

/** The same for a JSON value, whatever the order of its keys. */
export function hashJson(value: unknown, length: number): string {
  const sorted = (_: string, it: unknown): unknown =>
    isObject(it)
      ? Object.fromEntries(Object.entries(it).sort(([one], [other]) => (one < other ? -1 : 1)))
      : it;
  return sha256(JSON.stringify(value, sorted), length);
}
