import type { Hints } from "../../core/ports/speech.ts";
import type { Format } from "./audio/format.ts";

export interface Recording {
  bytes: Buffer;
  format: Format;
  /** 16 kHz mono. Throws for a format that nothing here can decode. */
  samples(): Float32Array;
}

/** Rejects with the cause and the fix, also when `signal` aborts. */
export type Recogniser = (
  recording: Recording,
  hints: Hints,
  signal: AbortSignal,
) => Promise<string>;
