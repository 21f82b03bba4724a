// A body becomes a payload and files: JSON, a form, text, or one picture or document.
import { isUtf8 } from "node:buffer";
import type { HookRequest, Occurrence } from "../../../core/ports/trigger.ts";
import { readJson } from "../../../core/system/json.ts";
import { header } from "./proof.ts";

type Content = Pick<Occurrence, "payload" | "files">;

/** Throws if a form cannot be read. The query's fields join those of a form or a file. */
export async function readBody(request: HookRequest): Promise<Content> {
  const type = header(request, "content-type") ?? "";
  const fields = new Map([...request.query].filter(([name]) => name !== "token"));
  const files: NonNullable<Content["files"]> = [];
  const isMultipart = /^multipart\/form-data/i.test(type);
  if (!isMultipart && (/^(image|audio|video)\//i.test(type) || !isUtf8(request.body))) {
    const extension = /^\w+\/(\w{1,5})(?:;|$)/.exec(type)?.[1] ?? "bin";
    files.push({ name: `upload.${extension}`, bytes: request.body });
  } else if (request.body.length > 0) {
    // JSON first, whatever the header says: curl calls everything a form.
    const json = isMultipart ? undefined : readJson(request.body.toString());
    if (json !== undefined) return { payload: json };
    const isForm =
      /x-www-form-urlencoded/i.test(type) && /^[^\s=[{][^\s=]*=/.test(request.body.toString());
    if (!isMultipart && !isForm) return { payload: request.body.toString() };
    const body = new Response(request.body, { headers: { "content-type": type } });
    for (const [name, value] of await body.formData()) {
      if (typeof value === "string") fields.set(name, value);
      else files.push({ name: value.name, bytes: new Uint8Array(await value.arrayBuffer()) });
    }
  }
  // GitHub's form has the JSON in one field.
  const wrapped = fields.size === 1 ? readJson(fields.get("payload") ?? "") : undefined;
  return { payload: wrapped ?? Object.fromEntries(fields), files };
}
