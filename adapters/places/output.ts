import { buffer, text } from "node:stream/consumers";
import type { Launched } from "../../core/ports/place.ts";

/** All that a short program printed. Rejects with its own words if it fails. */
export async function outputOf(launched: Launched, input?: Uint8Array): Promise<Buffer> {
  launched.stdin.on("error", () => {}).end(input); // A broken pipe is reported as the exit.
  const [output, errors, { code, signal, error }] = await Promise.all([
    buffer(launched.stdout),
    text(launched.stderr),
    launched.exited,
  ]);
  if (code === 0) return output;
  throw new Error(error ?? (errors.trim() || `It ended with ${signal ?? `code ${code}`}.`));
}
