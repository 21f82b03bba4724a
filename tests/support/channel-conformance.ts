// Runs the channel conformance suite under vitest.
import { expect, test } from "vitest";
import { type ChannelSubject, channelChecks } from "../../adapters/conformance/channel.ts";

/** `skips` names the checks that do not apply, so that no other can be skipped unnoticed. */
export function conforms(subject: ChannelSubject, skips: RegExp = /^$/) {
  for (const { name, run } of channelChecks) {
    test(skips.test(name) ? `does not apply: ${name}` : name, async () => {
      expect(await run(subject)).toBe(skips.test(name) ? "skipped" : "passed");
    });
  }
}
