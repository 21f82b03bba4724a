import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { type TrialHost, triggerChecks } from "../../../adapters/conformance/trigger.ts";
import { webhook } from "../../../adapters/triggers/webhook/index.ts";
import { watching } from "./trial.ts";

const sign = (body: string, as: "hex" | "base64" = "hex") =>
  createHmac("sha256", "key").update(body).digest(as);
const bearer = { authorization: "Bearer pass" };
const send = async (host: TrialHost, body: string | Buffer, headers = {}, query = "") =>
  (
    await host.served.get("in")?.({
      headers,
      body: Buffer.from(body),
      query: new URLSearchParams(query),
    })
  )?.status;
const hook = (more = {}) => ({
  plugin: webhook,
  on: { webhook: "in", secret: "$S", token: "$T", ...more },
  settings: { S: "key", T: "pass" },
  directory: "/",
  happen: (host: TrialHost) => send(host, "{}", bearer),
  catchesUp: false,
});

for (const { name, run } of triggerChecks(hook)) test(name, run);

test.each([
  [202, { "x-hub-signature-256": `sha256=${sign("{}")}` }, ""],
  [202, { "x-signature": sign("{}", "base64") }, ""],
  [202, {}, "token=pass"],
  [401, { "x-hub-signature-256": `sha256=${sign("{ }")}` }, ""],
  [401, { authorization: "Bearer key" }, ""],
  [401, {}, "token="],
])("%i for %j %s", async (status, headers, query) => {
  const host = await watching(hook());
  expect(await send(host, "{}", headers, query)).toBe(status);
  expect(host.stored).toHaveLength(status === 202 ? 1 : 0);
});

test("a redelivery counts once, and GitHub's ping not at all", async () => {
  const host = await watching(hook());
  const push = { ...bearer, "x-github-delivery": "1", "x-github-event": "push" };
  expect([await send(host, "{}", push), await send(host, "{}", push)]).toEqual([202, 200]);
  expect(await send(host, "{}", { ...bearer, "x-github-event": "ping" })).toBe(200);
  expect(host.stored).toMatchObject([{ type: "webhook.push" }]);
});

test("too many requests are refused, and strangers use up nothing", async () => {
  const host = await watching(hook({ perMinute: 2 }));
  let now = Date.now();
  host.now = () => now;
  for (let count = 0; count < 5; count++) await send(host, "{}");
  expect(await send(host, "x".repeat(2 ** 21), bearer)).toBe(202);
  expect([await send(host, "{}", bearer), await send(host, "{}", bearer)]).toEqual([202, 429]);
  now += 30_000;
  expect(await send(host, "{}", bearer)).toBe(202);
});

test("a phone's photo arrives as a file, with its place and without the token", async () => {
  const host = await watching(hook());
  const form = new FormData();
  form.set("place", "gym");
  form.set("photo", new File([new Uint8Array([255, 216])], "IMG.jpg"));
  const request = new Response(form);
  await send(
    host,
    Buffer.from(await request.arrayBuffer()),
    Object.fromEntries(request.headers),
    "token=pass",
  );
  await send(
    host,
    Buffer.from([255, 216]),
    { "content-type": "image/jpeg" },
    "token=pass&place=home",
  );
  expect(host.stored.map(({ payload, files }) => [payload, files?.[0]?.name])).toEqual([
    [{ place: "gym" }, "IMG.jpg"],
    [{ place: "home" }, "upload.jpeg"],
  ]);
});

test("Standard Webhooks: any listed signature counts, for five minutes and for its own id", async () => {
  const key = Buffer.from("a key of twenty-four byte");
  const host = await watching({ ...hook(), settings: { S: `whsec_${key.toString("base64")}` } });
  function signed(id: string, { age = 0, prefix = "webhook", by = key } = {}) {
    const time = String(Math.floor(Date.now() / 1000) - age);
    const signature = createHmac("sha256", by).update(`${id}.${time}.{}`).digest("base64");
    return {
      [`${prefix}-id`]: id,
      [`${prefix}-timestamp`]: time,
      [`${prefix}-signature`]: `v1,b2xk v1,${signature}`,
    };
  }
  expect([
    await send(host, "{}", signed("a")),
    await send(host, "{}", { ...signed("a"), "idempotency-key": "other" }),
    await send(host, "{}", signed("b", { prefix: "svix" })),
    await send(host, "{ }", signed("c")),
    await send(host, "{}", { ...signed("c"), "webhook-id": "d" }),
    await send(host, "{}", signed("e", { age: 400 })),
    await send(host, "{}", signed("f", { age: -400 })),
    await send(host, "{}", signed("g", { by: Buffer.alloc(0) })),
  ]).toEqual([202, 200, 202, 401, 401, 401, 401, 401]);
});
