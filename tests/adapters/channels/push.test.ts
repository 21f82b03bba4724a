import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { listen } from "../../../adapters/channels/push.ts";

const MINUTE = 60_000;

beforeEach(() => vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] }));
afterEach(() => vi.useRealTimers());

function connect(remembered: Map<string, unknown>) {
  const stored = [];
  const host = { remembered, report() {}, receive: async (it) => ({ toast: stored.push(it) }) };
  const { stop } = listen({ en: "DingTalk", zh: "钉钉" }, host, async ({ connected, signal }) => {
    connected();
    await once(signal, "abort");
    return { state: "offline", reason: "stopped" };
  });
  return () => stop().then(() => stored);
}

test.each([
  ["a quick restart is one gap", 2000],
  ["an hour offline is one gap", 60 * MINUTE],
])("%s", async (_, away) => {
  const remembered = new Map();
  const first = connect(remembered);
  vi.advanceTimersByTime(30 * MINUTE);
  expect(await first()).toEqual([]);
  const since = Date.now();
  vi.setSystemTime(since + away);
  const gap = { kind: "gap", since, until: since + away };
  expect(await connect(remembered)()).toMatchObject([gap]);
});

test("a laptop that slept with its connection open reports the gap", async () => {
  const stop = connect(new Map());
  const since = Date.now();
  vi.setSystemTime(since + 90 * MINUTE);
  vi.advanceTimersByTime(MINUTE);
  expect(await stop()).toMatchObject([{ kind: "gap", since }]);
});

test("a gap begins when the connection may have died, and flapping is told together", async () => {
  const gaps = [];
  const cuts = [];
  const host = {
    remembered: new Map(),
    report() {},
    receive: async (it) => ({ toast: gaps.push(it) }),
  };
  const hold = ({ connected, signal }) =>
    new Promise((resolve) => {
      connected();
      cuts.push(() => resolve({ state: "offline", reason: "cut" }));
      signal.addEventListener("abort", cuts.at(-1));
    });
  const { stop } = listen({ en: "WeCom", zh: "企业微信" }, host, hold, 90_000);
  async function cutAfter(time) {
    vi.advanceTimersByTime(time);
    const count = cuts.length;
    cuts.at(-1)();
    while (cuts.length === count) await sleep(20);
    await sleep(0);
    return Date.now();
  }
  const first = await cutAfter(10 * MINUTE);
  const second = await cutAfter(2 * MINUTE);
  const third = await cutAfter(2 * MINUTE);
  expect(gaps).toMatchObject([{ since: first - 90_000, until: first }]);
  vi.advanceTimersByTime(2 * MINUTE);
  await stop();
  expect(gaps.slice(1)).toMatchObject([{ since: second - 90_000, until: third }]);
});
