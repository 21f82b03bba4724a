// The bytes of a file that is to be sent. A file that cannot be sent is a failure for good.

import { readFile, stat } from "node:fs/promises";
import type { AttachedFile } from "../../core/kernel/index.ts";
import type { Sent } from "../../core/ports/channel.ts";
import { reasonOf } from "../../core/ports/log.ts";
import type { Reason } from "../../core/ports/reason.ts";
import { because, type Service } from "./wording.ts";

export const MEGABYTE = 1024 * 1024;

export async function readUpload(
  file: AttachedFile,
  service: Service,
  limit: number,
): Promise<Buffer | (Sent & Reason)> {
  const { name } = file;
  const refuse = (why: Parameters<typeof because>[0]): Sent & Reason => ({
    ok: false,
    retry: false,
    ...because(why),
  });
  try {
    const size = file.path ? (await stat(file.path)).size : Buffer.byteLength(file.text ?? "");
    if (size === 0) return refuse((say) => say.empty(name, say.nameOf(service)));
    if (size > limit)
      return refuse((say) => say.overLimit(name, say.nameOf(service), limit / MEGABYTE));
    return file.path ? await readFile(file.path) : Buffer.from(file.text ?? "");
  } catch (error) {
    return refuse((say) => say.notRead(name, reasonOf(error)));
  }
}
