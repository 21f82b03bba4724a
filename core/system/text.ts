// Text is UTF-8, or UTF-16 behind a byte order mark. No other encoding is guessed at: a wrong guess
// changes words in silence.
import { isUtf8 } from "node:buffer";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** A byte order mark stays, as U+FEFF. Bytes that are not text become U+FFFD. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { ignoreBOM: true }).decode(bytes);
}

/** Whether `decodeText` loses nothing, so that the file may be written back. */
export function isText(bytes: Uint8Array): boolean {
  return getBOMEncoding(bytes)?.startsWith("utf-16") || (isUtf8(bytes) && !bytes.includes(0));
}
