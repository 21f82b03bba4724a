// Decodes a recording once, and offers it to each back end until one has words for it.
import type { Home } from "../../core/ports/home.ts";
import { type Log, reasonOf } from "../../core/ports/log.ts";
import {
  joinReasons,
  type Reason,
  reasonFrom,
  reasonIn,
  WordedError,
} from "../../core/ports/reason.ts";
import type { Environment } from "../../core/ports/settings.ts";
import type { Heard, Hints, Spoken } from "../../core/ports/speech.ts";
import { findProgram } from "../places/programs.ts";
import { Ffmpeg } from "./audio/ffmpeg.ts";
import { type Format, formatOf, isOggOpus, RATE, Unusable } from "./audio/format.ts";
import { mayHoldSpeech } from "./audio/loudness.ts";
import { readOpus } from "./audio/opus.ts";
import { pcmOf, readWav } from "./audio/wav.ts";
import { commandRecogniser, speakByCommand } from "./command.ts";
import { Endpoint } from "./endpoint.ts";
import { installationIn, isInstalled } from "./local/folder.ts";
import { Local } from "./local/index.ts";
import type { Recogniser, Recording } from "./recogniser.ts";
import type { SpeechSettings } from "./settings.ts";
import { tidy } from "./transcript.ts";
import { failure, wording } from "./wording.ts";

export interface SpeechNeeds {
  settings: SpeechSettings;
  home: Pick<Home, "root" | "program">;
  /** For the programs that it starts, and for proxies. */
  env: Environment;
  log: Pick<Log, "warn">;
  /** Finds a program. Default: as a login shell would. */
  find?(name: string): string | undefined;
}

const DECODING_MS = 120_000;

export class Chain {
  readonly #needs: SpeechNeeds;
  readonly #endpoint: Endpoint | undefined;
  readonly #local: Local;
  readonly #closing = new AbortController();

  constructor(needs: SpeechNeeds) {
    const { settings, home, env } = needs;
    this.#needs = needs;
    this.#endpoint = settings.SPEECH_URL ? new Endpoint(settings, env) : undefined;
    const idleMs = settings.SPEECH_UNLOAD_AFTER;
    const installation = installationIn(home);
    this.#local = new Local({ installation, program: home.program, env, idleMs });
  }

  async hear(data: Uint8Array, hints: Hints): Promise<Heard> {
    const { settings, log } = this.#needs;
    const { language = "en" } = hints;
    const words = wording[language];
    const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
    const format = formatOf(bytes);
    if (!format) return { state: "unusable", reason: words.unknownKind };
    let samples: Float32Array | undefined;
    try {
      samples = await this.#decode(bytes, format);
    } catch (error) {
      const reason = error instanceof Unusable ? reasonIn(error, language) : words.damaged(format);
      log.warn("A recording could not be decoded", { format, error: reasonOf(error) });
      return { state: "unusable", reason };
    }
    if (samples && !mayHoldSpeech(samples)) return { state: "heard", text: "" };

    const recording: Recording = {
      bytes,
      format,
      samples(): Float32Array {
        if (samples) return samples;
        throw failure((it) => it.needsFfmpeg(format));
      },
    };
    const patience = settings.SPEECH_TIMEOUT + (2000 * (samples?.length ?? 0)) / RATE;
    const reasons: string[] = [];
    for (const name of settings.SPEECH_ORDER) {
      const recognise = this.#recogniser(name, hints);
      if (!recognise) continue;
      try {
        const raw = await this.#within(patience, (signal) => recognise(recording, hints, signal));
        return { state: "heard", text: tidy(raw, hints.vocabulary) };
      } catch (error) {
        log.warn("A recogniser failed", { recogniser: name, error: reasonOf(error) });
        reasons.push(`${name}: ${reasonIn(error, language) || words.unreachable}`);
      }
    }
    return { state: "failed", reasons };
  }

  async speak(text: string): Promise<Spoken> {
    const { settings, env } = this.#needs;
    const { SPEECH_REPLY_COMMAND: line, SPEECH_TIMEOUT } = settings;
    const endpoint = this.#endpoint;
    const speakers = [
      line && ((signal: AbortSignal) => speakByCommand(line, text, { env, signal })),
      endpoint && ((signal: AbortSignal) => endpoint.speak(text, signal)),
    ];
    const reasons: Reason[] = [];
    for (const speaker of speakers) {
      if (!speaker) continue;
      try {
        return await this.#within(SPEECH_TIMEOUT, async (signal) =>
          this.#playable(await speaker(signal), signal),
        );
      } catch (error) {
        reasons.push(reasonFrom(error));
      }
    }
    throw new WordedError(joinReasons(reasons));
  }

  close(): void {
    this.#closing.abort();
    this.#local.close();
  }

  /** Looked up for each recording, so that a fresh installation needs no restart. */
  #recogniser(name: string, { service }: Hints): Recogniser | undefined {
    const { settings, home, env } = this.#needs;
    const { SPEECH_COMMAND: line } = settings;
    if (name === "command") return line ? commandRecogniser(line, env) : undefined;
    if (name === "endpoint") return this.#endpoint?.recognise;
    if (name === "service") return service && ((recording) => service(pcmOf(recording.samples())));
    if (!isInstalled(installationIn(home))) return undefined;
    return (recording, _hints, signal) => this.#local.recognise(recording.samples(), signal);
  }

  /** Nothing, where it takes an ffmpeg that is not there. */
  async #decode(bytes: Buffer, format: Format): Promise<Float32Array | undefined> {
    if (isOggOpus(bytes)) return readOpus(bytes);
    const plain = format === "wav" ? readWav(bytes) : undefined;
    return (
      plain ??
      this.#within(DECODING_MS, async (signal) => this.#ffmpeg(signal)?.samplesOf(bytes, format))
    );
  }

  async #playable(bytes: Buffer, signal: AbortSignal): Promise<Spoken> {
    const format = formatOf(bytes);
    if (!format) throw failure((words) => words.notAudio);
    const ffmpeg = isOggOpus(bytes) ? undefined : this.#ffmpeg(signal);
    if (!ffmpeg) return { bytes, extension: format };
    return { bytes: await ffmpeg.toOpus(bytes, format), extension: "ogg" };
  }

  #ffmpeg(signal: AbortSignal): Ffmpeg | undefined {
    const { env, find = (name) => findProgram(name, env) } = this.#needs;
    const program = find("ffmpeg");
    return program ? new Ffmpeg(program, { env, signal }) : undefined;
  }

  async #within<T>(ms: number, step: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), ms);
    try {
      return await step(AbortSignal.any([late.signal, this.#closing.signal]));
    } catch (error) {
      throw late.signal.aborted ? failure((words) => words.tooSlow) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
