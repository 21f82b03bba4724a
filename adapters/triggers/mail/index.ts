// New mail in one IMAP folder. The folder is opened read-only, so nothing is marked as read.
import { z } from "zod";
import { trigger } from "../../../core/ports/trigger.ts";
import { secret } from "../fields.ts";
import { watchMailbox } from "./mailbox.ts";

const schema = z
  .strictObject({
    mail: z.string().min(1).describe("The IMAP server's name."),
    user: z.string().min(1),
    password: secret,
    port: z.int().min(1).max(65_535).optional().describe("Default: 993 with tls, or else 143."),
    folder: z.string().default("INBOX"),
    security: z.enum(["tls", "starttls", "none"]).default("tls"),
  })
  .refine((on) => on.security !== "none" || /^(localhost|127\.0\.0\.1|::1)$/.test(on.mail), {
    path: ["security"],
    error: '"none" would send the password in the clear, so it is only for this machine',
  });

export type Account = z.output<typeof schema>;

export const mail = trigger({ name: "mail", schema, watch: watchMailbox });
