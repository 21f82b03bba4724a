// Fields that several triggers have in their `on`.
import { z } from "zod";
import { parseDuration } from "../../core/ports/settings.ts";

/** Written like `30m`, and read as milliseconds. */
export const interval = z
  .string()
  .refine((text) => (parseDuration(text) ?? 0) >= 1000, "write 1s or more, such as 90s, 30m or 2h")
  .transform((text) => parseDuration(text) ?? 0);

/** A secret stays out of rules.json, which is shown in chats and read by agents. */
export const secret = z
  .string()
  .regex(/^\$[A-Za-z_]\w*$/, 'write "$NAME", and put the value in .env as NAME=...');

/** One word, or a list of them; read as a list. */
export const words = z
  .union([z.string().trim().min(1), z.array(z.string().trim().min(1)).min(1)])
  .transform((value) => [value].flat());
