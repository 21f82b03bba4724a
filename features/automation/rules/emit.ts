// `spotter emit`. While the gateway is down, events wait in a folder that it empties when it starts.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { EventDraft, Kernel } from "../../../core/kernel/index.ts";
import { madeUpKey } from "../../../core/ports/trigger.ts";
import { DEEPEST_JSON, isTooDeep } from "../../../core/system/json.ts";
import { EMITTED } from "./rule.ts";

const emission = z.object({
  type: z
    .string()
    .regex(
      /^[\p{L}\p{N}_.:/-]{1,100}$/u,
      "An event's type is letters, digits and dots, such as app.error.",
    )
    .refine(
      (type) => !/^spotter\./i.test(type),
      "Types that begin with spotter. are Spotter's own.",
    ),
  key: z
    .string()
    .min(1, "The key is empty.")
    .max(500, "The key is over 500 characters.")
    .optional(),
  payload: z
    .unknown()
    .refine(
      (it) => !isTooDeep(it),
      `The payload is nested over ${DEEPEST_JSON} deep. Send it as text.`,
    )
    .optional(),
});

export type Emission = z.output<typeof emission>;

/** Throws, naming the fault. */
export function draftOf(input: unknown, cause?: number): EventDraft {
  const parsed = emission.safeParse(input);
  if (!parsed.success) throw new Error(parsed.error.issues.map(({ message }) => message).join(" "));
  const { type, key = madeUpKey(), payload } = parsed.data;
  return { source: EMITTED, key: `${type} ${key}`, type, trust: "outside", payload, cause };
}

export function spoolOf(state: string): string {
  return join(state, "rules", "spool");
}

/** Each has a key, so one that a crash leaves behind is known again. */
export function takeSpooled(
  kernel: Kernel,
  folder: string,
  failed: (error: unknown) => void,
): void {
  const names = existsSync(folder)
    ? readdirSync(folder).filter((name) => name.endsWith(".json"))
    : [];
  for (const path of names.sort().map((name) => join(folder, name))) {
    try {
      kernel.events.record(draftOf(JSON.parse(readFileSync(path, "utf8"))));
      rmSync(path);
    } catch (error) {
      failed(error);
    }
  }
}
