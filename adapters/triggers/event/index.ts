// Events that no trigger watches for: those of `spotter emit`, and Spotter's own.
import { z } from "zod";
import { fitsPattern, SAID, trigger } from "../../../core/ports/trigger.ts";
import { words } from "../fields.ts";

export const event = trigger({
  name: "event",
  schema: z.strictObject({
    event: words.describe(
      "A type given to `spotter emit`, or spotter.run.failed. * is a wildcard.",
    ),
  }),
  listens: (on, { source, type }) =>
    source !== SAID.source && on.event.some((pattern) => fitsPattern(pattern, type)),
});
