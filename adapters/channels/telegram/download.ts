// Fetches a file that a person sent. Telegram's own server hands it out; a self-hosted one serves no
// files, and names a path on its disk instead.
import { readFile, stat } from "node:fs/promises";
import { isAbsolute, normalize } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { File } from "telegraf/types";
import type { Attachment } from "../../../core/ports/channel.ts";
import { reasonIn, WordedError } from "../../../core/ports/reason.ts";
import { MEGABYTE } from "../upload.ts";
import { because as sharedReason } from "../wording.ts";
import { type Api, BotApiError } from "./api.ts";
import { because } from "./wording.ts";

const DOWNLOAD_BYTES = 20 * MEGABYTE;
const LOCAL_BYTES = 100 * MEGABYTE;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

async function readLocal(api: Api, host: string, path: string): Promise<Uint8Array> {
  const unavailable = (): never => {
    throw new WordedError(because((say) => say.notLocal));
  };
  // A server elsewhere may name only what lies in this bot's own folder, which is named by the token.
  const isBots = new RegExp(`/${api.botId}[:~][\\w-]+/`).test(normalize(path));
  if (!isBots && !LOOPBACK.test(host)) unavailable();
  // The errors hold the path, and so the token.
  const { size } = await stat(path).catch(unavailable);
  if (size > LOCAL_BYTES) throw new WordedError(sharedReason((say) => say.tooLarge));
  return readFile(path).catch(unavailable);
}

export async function download(
  api: Api,
  root: string,
  attachment: Attachment,
  tries = 3,
): Promise<Uint8Array> {
  const { hostname } = new URL(root);
  const file = await api.call<File>("getFile", { file_id: attachment.reference });
  const path = file instanceof BotApiError ? "" : (file.file_path ?? "");
  if (isAbsolute(path)) return readLocal(api, hostname, path);
  const result = file instanceof BotApiError ? file : await api.fetchFile(path, DOWNLOAD_BYTES);
  if (!(result instanceof BotApiError)) return result;
  if (/too big/.test(result.description)) throw new WordedError(because((say) => say.tooBig));
  if (hostname !== "api.telegram.org" && result.description.endsWith("(404)")) {
    throw new WordedError(because((say) => say.notLocal));
  }
  if (!result.transient || tries === 1) {
    throw new WordedError(
      sharedReason((say, language) => say.sendAgain(reasonIn(result, language))),
    );
  }
  await sleep(Math.min(result.parameters.retry_after ?? 0.5, 30) * 1000);
  return download(api, root, attachment, tries - 1);
}
