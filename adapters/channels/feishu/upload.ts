// Uploads a file and gives the message that shows it. What Feishu cannot show as a picture or play
// as a voice message still arrives, as a file.

import type { AttachedFile } from "../../../core/kernel/index.ts";
import { readUpload } from "../upload.ts";
import { type Api, TRANSFER_TIMEOUT_MS } from "./api.ts";
import { FeishuError, isRefusal } from "./refusal.ts";
import { service } from "./settings.ts";

export const UPLOAD_BYTES = 30 * 1024 * 1024;
const PICTURE_BYTES = 10 * 1024 * 1024;
const OPUS_SAMPLES_PER_MS = 48;

export interface Payload {
  msg_type: string;
  content: string;
}

/** From the sample count on the last Ogg page. Undefined for anything but Ogg Opus. */
function opusMilliseconds(bytes: Buffer): number | undefined {
  const lastPage = bytes.lastIndexOf("OggS");
  const isOpus = bytes.subarray(0, 64).includes("OpusHead");
  if (!isOpus || lastPage < 0 || lastPage + 10 > bytes.length) return undefined;
  return Math.round(bytes.readUInt32LE(lastPage + 6) / OPUS_SAMPLES_PER_MS);
}

export async function upload(api: Api, file: AttachedFile): Promise<Payload> {
  const bytes = await readUpload(file, service, UPLOAD_BYTES);
  if ("ok" in bytes) throw new FeishuError(bytes, "none");

  const post = async (kind: "image" | "file", fields: Record<string, string>): Promise<string> => {
    const body = new FormData();
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    // The name travels in `file_name`, where it needs no encoding.
    body.set(kind, new Blob([new Uint8Array(bytes)]), kind);
    const options = { body, timeoutMs: TRANSFER_TIMEOUT_MS };
    const data = await api.call<Record<string, string>>(`POST im/v1/${kind}s`, options);
    return JSON.stringify({ [`${kind}_key`]: data[`${kind}_key`] });
  };

  if (file.kind === "picture" && bytes.length <= PICTURE_BYTES) {
    try {
      return { msg_type: "image", content: await post("image", { image_type: "message" }) };
    } catch (error) {
      if (!isRefusal(error, "none")) throw error;
    }
  }
  const duration = file.kind === "voice" ? opusMilliseconds(bytes) : undefined;
  if (duration) {
    const fields = { file_type: "opus", file_name: file.name, duration: String(duration) };
    return { msg_type: "audio", content: await post("file", fields) };
  }
  const fields = { file_type: "stream", file_name: file.name };
  return { msg_type: "file", content: await post("file", fields) };
}
