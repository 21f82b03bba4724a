// An OpenAI-compatible API, for both directions.
import { reasonOf } from "../../core/ports/log.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { request } from "../channels/request.ts";
import { proxyAgentFor } from "../host/proxy/index.ts";
import { wavOf } from "./audio/wav.ts";
import type { Recogniser, Recording } from "./recogniser.ts";
import type { SpeechSettings } from "./settings.ts";
import { failure } from "./wording.ts";

const MOST_BYTES = 20 * 1024 * 1024;
const FIXES: Record<number, "checkKey" | "checkUrl"> = {
  401: "checkKey",
  403: "checkKey",
  404: "checkUrl",
};

/** OpenAI removes whisper-1 on 2027-02-26. Other servers keep the name, unless they relay to it. */
export function defaultModels(url: string): [string, string?] {
  const isOpenAi = new URL(url).hostname.endsWith(".openai.com");
  return isOpenAi ? ["gpt-transcribe"] : ["whisper-1", "gpt-transcribe"];
}

function jsonOf(body: Buffer): { text?: unknown; error?: { message?: string } } {
  try {
    return JSON.parse(String(body)) ?? {};
  } catch {
    return {}; // A proxy's page. The caller says what is missing.
  }
}

/** Every server takes wav. What cannot be decoded here goes as it is. */
function fileOf(recording: Recording): [Blob, string] {
  try {
    const wav = new Uint8Array(wavOf(recording.samples()));
    return [new Blob([wav], { type: "audio/wav" }), "voice.wav"];
  } catch {
    return [new Blob([new Uint8Array(recording.bytes)]), `voice.${recording.format}`];
  }
}

export class Endpoint {
  readonly #settings: SpeechSettings;
  readonly #environment: Environment;

  constructor(settings: SpeechSettings, environment: Environment) {
    this.#settings = settings;
    this.#environment = environment;
  }

  readonly recognise: Recogniser = async (...given) => {
    const { SPEECH_URL = "", SPEECH_MODEL } = this.#settings;
    const [model, next] = SPEECH_MODEL ? [SPEECH_MODEL] : defaultModels(SPEECH_URL);
    try {
      return await this.#transcribe(model, ...given);
    } catch (error) {
      if (!next || !/\bmodel\b/i.test(reasonOf(error))) throw error;
      return this.#transcribe(next, ...given);
    }
  };

  async #transcribe(
    model: string,
    ...[recording, { vocabulary }, signal]: Parameters<Recogniser>
  ): Promise<string> {
    const form = new FormData();
    form.set("model", model);
    if (vocabulary.length > 0) form.set("prompt", vocabulary.join(", "));
    form.set("file", ...fileOf(recording));
    const { text } = jsonOf(await this.#post("transcriptions", new Response(form), signal));
    if (typeof text !== "string") throw failure((words) => words.noText);
    return text;
  }

  speak(input: string, signal: AbortSignal): Promise<Buffer> {
    const { SPEECH_REPLY_MODEL: model, SPEECH_REPLY_VOICE: voice } = this.#settings;
    const content = Response.json({ model, voice, input, response_format: "opus" });
    return this.#post("speech", content, signal);
  }

  /** `content` is a Response only for its encoding of a body. */
  async #post(route: string, content: Response, signal: AbortSignal): Promise<Buffer> {
    const { SPEECH_URL, SPEECH_API_KEY: key } = this.#settings;
    const url = `${SPEECH_URL}/audio/${route}`;
    const { status, body } = await request(url, {
      agent: await proxyAgentFor(url, undefined, this.#environment),
      headers: {
        "content-type": content.headers.get("content-type") ?? "",
        ...(key ? { authorization: `Bearer ${key}` } : {}),
      },
      body: new Uint8Array(await content.arrayBuffer()),
      maxBytes: MOST_BYTES,
      signal,
    });
    if (status === 200) return body;
    const said = String(jsonOf(body).error?.message ?? "").slice(0, 200);
    const fix = FIXES[status];
    throw failure((words) =>
      [words.answered(status), said, fix && words[fix]].filter(Boolean).join(" "),
    );
  }
}
