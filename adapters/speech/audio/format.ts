import { WordedError } from "../../../core/ports/reason.ts";
import { reasonFor } from "../wording.ts";
export const RATE = 16_000;
export const LONGEST_MINUTES = 10;

/** Each is also an extension, and a name of ffmpeg's for the container. */
const SIGNATURES = {
  ogg: /^OggS/,
  wav: /^RIFF.{4}WAVE/s,
  m4a: /^.{4}ftyp/s,
  webm: /^.E\xdf\xa3/s,
  flac: /^fLaC/,
  amr: /^#!AMR/,
  aiff: /^FORM.{4}AIF/s,
  aac: /^\xff[\xf0\xf1\xf8\xf9]/,
  mp3: /^(ID3|\xff[\xe2-\xff])/,
};

export type Format = keyof typeof SIGNATURES;

/** No recogniser could do anything with the recording. */
export class Unusable extends WordedError {}

export function formatOf(bytes: Buffer): Format | undefined {
  const start = bytes.toString("latin1", 0, 12);
  return (Object.keys(SIGNATURES) as Format[]).find((format) => SIGNATURES[format].test(start));
}

export function isOggOpus(bytes: Buffer): boolean {
  return formatOf(bytes) === "ogg" && bytes.subarray(0, 64).includes("OpusHead");
}

export function checkLength(samples: number): void {
  if (samples <= LONGEST_MINUTES * 60 * RATE) return;
  throw new Unusable(reasonFor((words) => words.tooLong(LONGEST_MINUTES)));
}
