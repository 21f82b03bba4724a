// Feishu's own recogniser. It takes a minute at a time, and free plans cannot call it.

import { randomBytes } from "node:crypto";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { Api } from "./api.ts";
import { FeishuError } from "./refusal.ts";
import { because } from "./wording.ts";

/** Of 16 kHz, 16-bit mono. */
const MINUTE_BYTES = 60 * 16_000 * 2;

export async function transcribe(api: Api, pcm: Uint8Array): Promise<string> {
  const texts: string[] = [];
  for (let start = 0; start < pcm.length; start += MINUTE_BYTES) {
    const body = {
      speech: { speech: Buffer.from(pcm.subarray(start, start + MINUTE_BYTES)).toString("base64") },
      config: { file_id: randomBytes(8).toString("hex"), format: "pcm", engine_type: "16k_auto" },
    };
    const route = "POST speech_to_text/v1/speech/file_recognize";
    const { recognition_text = "" } = await api
      .call<{ recognition_text?: string }>(route, { body, timeoutMs: 60_000 })
      .catch((error: FeishuError) => {
        const reason = because((say, language) => say.noSpeech(reasonIn(error, language)));
        throw new FeishuError(reason, error.remedy);
      });
    texts.push(recognition_text);
  }
  return texts.join(" ").trim();
}
