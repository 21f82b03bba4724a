// What the page sends, read and checked once.

import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { readUpTo } from "../../../core/system/body.ts";

/** Its message is shown on the page. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const MEGABYTE = 1024 * 1024;
const key = z.string().regex(/^[\w-]{1,64}$/);
const language = z.enum(["en", "zh"]).optional();
const attachment = z.object({
  kind: z.enum(["picture", "voice", "file"]),
  reference: key,
  name: z.string().max(1000).optional(),
  bytes: z.number().optional(),
});

export const typed = z
  .object({ key, language, text: z.string(), attachments: z.array(attachment).max(20).default([]) })
  .refine(({ text, attachments }) => text.trim() || attachments.length, "The message is empty.");
export const tapped = z.object({
  key,
  language,
  messageId: z.string().max(64),
  data: z.string().max(64),
});

export const asked = z.object({ name: z.string().max(100), input: z.unknown().optional() });

export async function readBody(request: IncomingMessage, most: number): Promise<Buffer> {
  const body = await readUpTo(request, most);
  if (!body) throw new HttpError(413, `It is over the limit of ${most / MEGABYTE} MB.`);
  return body;
}

export async function readJson<T>(request: IncomingMessage, shape: z.ZodType<T>): Promise<T> {
  const body = await readBody(request, 4 * MEGABYTE);
  try {
    return shape.parse(JSON.parse(body.toString()));
  } catch (error) {
    throw new HttpError(
      400,
      error instanceof z.ZodError ? z.prettifyError(error) : "It is not JSON.",
    );
  }
}
