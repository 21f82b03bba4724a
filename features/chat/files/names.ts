// A name from outside becomes one harmless path segment, and otherwise stays as its sender wrote it.
import { extname } from "node:path";

/** Below the 255 of common file systems, with room for an extension. */
const MOST_BYTES = 200;
const LONGEST_EXTENSION = 16;
/** Control characters, those that reorder text, and those that Windows or a quoted shell word reads. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069<>:"|?*$`]/gu;

export function safeName(given: string | undefined, fallback = "file"): string {
  const last = (given ?? "").toWellFormed().normalize("NFC").split(/[\\/]/).findLast(Boolean) ?? "";
  const name = last
    .replace(UNSAFE, "_")
    .trim()
    .replace(/^[-@~]/, "_");
  if (/^\.*$/.test(name)) return fallback;
  const extension = extname(name).length <= LONGEST_EXTENSION ? extname(name) : "";
  const stem = [...name.slice(0, name.length - extension.length)].slice(0, MOST_BYTES);
  while (Buffer.byteLength(stem.join("") + extension) > MOST_BYTES) stem.pop();
  return stem.join("") + extension;
}
