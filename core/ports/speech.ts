import type { Language } from "../kernel/index.ts";

export interface Hints {
  /** Names that are likely to be said, the likeliest first. */
  vocabulary: string[];
  /** In which a failure is worded. Default: English. */
  language?: Language;
  /** The chat service's own recogniser: see `Channel.transcribe`. */
  service?(pcm: Uint8Array): Promise<string>;
}

export type Heard =
  /** One line. Empty where there was only silence or noise. */
  | { state: "heard"; text: string }
  /** The recording itself is the trouble, so a later try would not help. */
  | { state: "unusable"; reason: string }
  /** Each back end that was tried, with its cause. None: there is no back end. */
  | { state: "failed"; reasons: string[] };

export interface Spoken {
  bytes: Uint8Array;
  /** `ogg` is Ogg Opus, which chat apps play as a voice message. */
  extension: string;
}

export interface Speech {
  /** Tries each back end in turn. Never throws. */
  hear(recording: Uint8Array, hints: Hints): Promise<Heard>;
  /** Unset where nothing can speak. Rejects with the cause. */
  speak?(text: string): Promise<Spoken>;
  /** Ends what it has started. */
  close(): void;
}
