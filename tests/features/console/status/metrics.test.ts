import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../../../adapters/host/http/index.ts";
import { readSettings } from "../../../../core/ports/settings.ts";
import { healthRoutes } from "../../../../features/console/status/metrics.ts";
import { Quota, settings } from "../../../../features/runs/quota/index.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";

async function serve(channels) {
  const { kernel } = testKernel();
  const quota = new Quota({ kernel, timezone: "UTC" }, readSettings(settings, {}));
  const routes = healthRoutes(kernel, quota, () => channels);
  const http = await listen(0, async () => routes, silentLog);
  onTestFinished(http.close);
  async function ask(path, host = "localhost") {
    const request = get({ host: "127.0.0.1", port: http.port(), path, headers: { host } });
    const [response] = await once(request, "response");
    return { status: response.statusCode, body: await text(response) };
  }
  return { kernel, quota, ask };
}

test.for([
  ["connected", 200],
  ["connecting", 200],
  ["offline", 503],
  ["refused", 503],
])("/healthz answers for a channel that is %s with %i, and no reason", async ([state, status]) => {
  const { ask } = await serve({
    telegram: { state: "connected" },
    feishu: { state, reason: "private words" },
  });
  const answer = await ask("/healthz");
  expect(answer.status).toBe(status);
  expect(JSON.parse(answer.body)).toEqual({
    ok: status === 200,
    channels: { telegram: "connected", feishu: state },
  });
});

test("/metrics counts what is in the ledger, and holds nobody's words", async () => {
  const { kernel, quota, ask } = await serve({
    telegram: { state: "connected" },
    feishu: { state: "offline", reason: "private words" },
  });
  const work = { kind: "agent", prompt: "private words", trust: "owner", priority: "person" };
  const [first] = ["one", "two", "three"].map((lane) => kernel.runs.enqueue({ ...work, lane }));
  kernel.runs.start(first.id);
  kernel.events.record({ source: "test", key: "1", type: "test", trust: "owner" });
  const letter = { to: { channel: "telegram", chat: "1" }, message: { text: "private words" } };
  kernel.outbox.fail(kernel.outbox.post(letter).id, "private words");
  quota.trip("claude", { kind: "sign_in", message: "private words" });

  const { body } = await ask("/metrics");
  expect(body.split("\n")).toEqual(
    expect.arrayContaining([
      'spotter_channel_connected{channel="telegram"} 1',
      'spotter_channel_connected{channel="feishu"} 0',
      "spotter_events_total 1",
      "spotter_runs_total 3",
      'spotter_runs_open{state="queued"} 2',
      'spotter_runs_open{state="running"} 1',
      'spotter_letters{state="pending"} 0',
      'spotter_letters{state="failed"} 1',
      "spotter_breakers_open 1",
    ]),
  );
  expect(body).not.toContain("private");
});

test("the manual lists each metric with its type, and no other", async () => {
  const { body } = await (await serve({})).ask("/metrics");
  const page = readFileSync(new URL("../../../../docs/cli.md", import.meta.url), "utf8");
  const pairs = (from, pattern) => [...from.matchAll(pattern)].map((match) => match.slice(1));
  const served = pairs(body, /^# TYPE (\w+) (\w+)$/gm);
  expect(served).toContainEqual(["spotter_runs_total", "counter"]);
  expect(pairs(page, /^\| `(\w+)` \| (\w+) \|/gm)).toEqual(served);
});

test("/metrics is refused to a request that came under another name", async () => {
  const { ask } = await serve({});
  for (const host of ["localhost:7768", "127.0.0.1:7768", "[::1]:7768"]) {
    expect((await ask("/metrics", host)).status).toBe(200);
  }
  for (const host of ["tunnel.example", "localhost.example"]) {
    expect((await ask("/metrics", host)).status).toBe(403);
  }
});
