import { expect, test } from "vitest";
import { reconnect } from "../../../adapters/channels/reconnect.ts";

test("failures are counted in a row, and a stop cuts the pause short", async () => {
  const stopping = new AbortController();
  const counted = [];
  await reconnect(stopping.signal, {
    async connect(working) {
      if (counted.length === 3) working();
    },
    ended(_, failures) {
      if (counted.push(failures) < 5) return 0;
      setImmediate(() => stopping.abort());
      return 600_000;
    },
  });
  expect(counted).toEqual([1, 2, 3, 1, 2]);
});
