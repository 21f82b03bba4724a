import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { feishu } from "../../../../adapters/channels/feishu/index.ts";
import { registerFeishuApp } from "../../../../adapters/channels/feishu/register.ts";
import { loadSdk } from "../../../../adapters/channels/feishu/sdk.ts";
import { startProxy } from "../../../support/proxy-server.ts";
import { setUp } from "./bot.ts";

test("half or wrong settings are refused by name", () => {
  const app = { FEISHU_APP_ID: "cli_0123456789abcdef", FEISHU_APP_SECRET: "s" };
  expect([feishu.isConfigured({}), feishu.isConfigured({ ...app, FEISHU_DOMAIN: "Lark" })]).toEqual(
    [false, true],
  );
  const wrong = {
    FEISHU_APP_SECRET: "",
    FEISHU_APP_ID: "cli_x",
    FEISHU_DOMAIN: "constructor",
    FEISHU_ALLOWED_USERS: "123",
  };
  for (const [name, value] of Object.entries(wrong)) {
    expect(() => feishu.isConfigured({ ...app, [name]: value })).toThrow(name);
  }
});

describe("doctor", () => {
  const problems = async (channel) => (await channel.check()).filter(({ state }) => state !== "ok");

  test("a complete app passes, with no second connection", async () => {
    const bot = await setUp();
    expect(await problems(bot.channel)).toEqual([]);
    expect(bot.callsOf("endpoint")).toEqual([]);
  });

  test.each([
    ["Feishu credentials", (app) => Object.assign(app, { secret: "reset" }), /FEISHU_APP_SECRET/],
    ["Feishu bot", (app) => Object.assign(app, { hasBot: false }), /Bot feature/],
    ["Feishu scopes", (app) => app.scopes.delete("im:resource"), /Add im:resource at/],
    ["Feishu events", (app) => app.events.pop(), /Events.*im.message.receive_v1/],
    ["Feishu connections", (app) => Object.assign(app, { otherConnections: 2 }), /: 2.*Stop the/],
    ["Feishu buttons", (app) => app.callbacks.pop(), /200340.*Callbacks.*card.action.trigger/],
    [
      "Feishu buttons",
      (app) => app.scopes.delete("application:application:self_manage"),
      /self_manage/,
    ],
  ])("%s: the missing step is named", async (name, forget, words) => {
    const bot = await setUp();
    forget(bot.server.app);
    const found = await problems(bot.channel);
    expect(found).toMatchObject([{ name }]);
    expect(`${found[0].detail} ${found[0].fix}`).toMatch(words);
  });
});

test("one connection is another program's only if this gateway is not running", async () => {
  const bot = await setUp();
  await bot.start();
  const found = async (options) => (await bot.channel.check(options)).at(-1);
  expect(await found({ isRunning: true })).toMatchObject({
    name: "Feishu connections",
    state: "ok",
  });
  expect(await found({ isRunning: false, language: "zh" })).toMatchObject({
    name: "飞书连接数",
    state: "warning",
  });
});

test.each([
  [1000040346, "FEISHU_APP_ID"],
  [1000040351, "FEISHU_DOMAIN"],
])("the endpoint's %i names the setting to mend", async (code, setting) => {
  const bot = await setUp();
  bot.server.refuse("endpoint", code, "refused", 100);
  await bot.start({ wait: false });
  await expect
    .poll(() => bot.health.at(-1))
    .toMatchObject({ state: "refused", reason: expect.stringContaining(setting) });
});

test("Feishu speaks Chinese until it knows better, and Lark English", async () => {
  const bot = await setUp();
  const languageOf = async (FEISHU_DOMAIN) => (await bot.open({ FEISHU_DOMAIN })).language;
  expect([await languageOf("feishu"), await languageOf("lark")]).toEqual(["zh", "en"]);
});

test("the command menu gets only changes, and the owner's own commands stay", async () => {
  const bot = await setUp();
  const { app, calls } = bot.server;
  app.commands.push({ command_id: "own", command: "lunch", description: { default_value: "Own" } });
  const publish = (menu) =>
    bot.channel.setMenu(Object.entries(menu).map(([name, description]) => ({ name, description })));
  await bot.start();
  await publish({ stop: "Stop", old: "Old", lunch: "Ours", "a b": "Invalid" });
  await publish({ stop: "停止", status: "状态" });
  const shown = app.commands.map((it) => `${it.command} ${it.description.default_value}`);
  expect(shown).toEqual(["lunch Own", "stop 停止", "status 状态"]);
  await bot.stop();
  await bot.start();
  const before = calls.length;
  await publish({ stop: "停止", status: "状态" });
  expect(calls).toHaveLength(before);
});

describe("a proxy", () => {
  afterEach(() => vi.unstubAllEnvs());

  test.each([
    ["the environment's carries calls and the WebSocket", {}, ["/callback/ws/endpoint", "/ws/v2"]],
    ["NO_PROXY is honoured", { NO_PROXY: "127.0.0.1" }, []],
    ["FEISHU_PROXY=none goes around it", { FEISHU_PROXY: "none" }, []],
  ])("%s", async (_, more, expected) => {
    const { url, tunnelled } = await startProxy();
    const env = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "other.test" };
    for (const [name, value] of Object.entries(env)) {
      for (const spelling of [name, name.toLowerCase()]) vi.stubEnv(spelling, value);
    }
    const bot = await setUp({ env: { ...env, ...more } });
    await bot.start();
    expect(await bot.send({ text: "hi" })).toMatchObject({ ok: true });
    expect(tunnelled.slice(0, 2)).toEqual(expected);
  });

  test("one that blocks WebSockets is named", async () => {
    const bot = await setUp({
      env: { FEISHU_PROXY: (await startProxy({ blocks: "/ws/v2" })).url },
    });
    await bot.start({ wait: false });
    await expect.poll(() => bot.health.at(-1).reason).toContain("WebSocket did not open");
  });
});

describe("creating the app by QR code", () => {
  /** Registration speaks only HTTPS to fixed hosts, so its requests are answered in the process. */
  function answerPolls(...answers) {
    const { defaults } = loadSdk().defaultHttpInstance;
    const { adapter } = defaults;
    const begun = {
      verification_uri_complete: "https://feishu.test/qr",
      device_code: "d",
      interval: 0.001,
    };
    const queue = [begun, ...answers];
    defaults.adapter = async (config) => {
      const data = queue.shift();
      if (data instanceof Error) throw data;
      return { data, status: 200, headers: {}, config };
    };
    onTestFinished(() => {
      defaults.adapter = adapter;
    });
  }

  test("it asks for what Spotter needs, outlasts a dropped poll, and tells Lark from Feishu", async () => {
    const user_info = { open_id: "ou_1", tenant_brand: "lark" };
    answerPolls(
      new Error("ECONNRESET"),
      { user_info },
      { client_id: "cli_1", client_secret: "s", user_info },
    );
    const onLink = vi.fn();
    const app = await registerFeishuApp({ onLink, environment: {} });
    expect(app).toEqual({ appId: "cli_1", appSecret: "s", domain: "lark", openId: "ou_1" });
    const { searchParams } = new URL(onLink.mock.calls[0][0]);
    expect(searchParams.get("createOnly")).toBe("true");
    const addons = searchParams.get("addons");
    expect(JSON.parse(gunzipSync(Buffer.from(addons, "base64url")))).toMatchObject({
      preset: false,
      scopes: { tenant: expect.arrayContaining(["im:message.p2p_msg:readonly", "im:resource"]) },
      events: { items: { tenant: ["im.message.receive_v1"] } },
      callbacks: { items: ["card.action.trigger"] },
    });
  });

  test("declining on the phone is said plainly", async () => {
    answerPolls({ error: "access_denied" });
    await expect(registerFeishuApp({ onLink() {}, environment: {} })).rejects.toThrow("declined");
  });
});
