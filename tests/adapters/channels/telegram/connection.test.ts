import { describe, expect, test } from "vitest";
import { telegram } from "../../../../adapters/channels/telegram/index.ts";
import { USER } from "../../../support/channel-trial.ts";
import { startProxy } from "../../../support/proxy-server.ts";
import { startTelegram } from "../../../support/telegram-server.ts";
import { startBot } from "./bot.ts";

const HOUR = 3_600_000;
const naming = (words: string) => expect.stringContaining(words);
const polls = ({ calls }) => calls.filter(({ method }) => method === "getUpdates");

test.each([
  [{ TELEGRAM_BOT_TOKEN: "@my_bot" }, "TELEGRAM_BOT_TOKEN"],
  [{ TELEGRAM_ALLOWED_USERS: "12" }, "TELEGRAM_BOT_TOKEN is not"],
  [{ TELEGRAM_BOT_TOKEN: "1:a", TELEGRAM_ALLOWED_USERS: "@me" }, "numeric user ids"],
])("%j is refused by name", (environment, words) => {
  expect(() => telegram.isConfigured(environment)).toThrow(words);
});

test.each([
  ["a revoked token", { status: 401 }, "refused", "TELEGRAM_BOT_TOKEN"],
  ["an outage", { status: 502 }, "offline", "502"],
  ["a proxy's error page", "page", "offline", "TELEGRAM_PROXY"],
])("%s is named, replies are kept, and it recovers", async (_, fault, state, words) => {
  const bot = await startBot();
  bot.server.breakDown(fault);
  const said = bot.server.say(USER, "meanwhile");
  await expect
    .poll(bot.state)
    .toEqual({ state, reason: naming(words), reasonZh: expect.stringMatching(/\p{sc=Han}/u) });
  expect(await bot.send({ text: "hi" })).toMatchObject({ ok: false, retry: true });
  expect(await bot.channel.check()).toMatchObject([{ state: "failed", detail: naming(words) }]);
  bot.server.recover();
  await bot.hear(said);
  await expect.poll(bot.state).toEqual({ state: "connected" });
});

test("started offline, it gets what was sent meanwhile in order, and its menu", async () => {
  const server = await startTelegram();
  server.breakDown({ status: 502 });
  const texts = Array.from({ length: 130 }, (_, index) => `message ${index}`);
  const last = texts.map((text) => server.say(USER, text)).at(-1);
  const bot = await startBot({ server, wait: false });
  await bot.channel.setMenu([{ name: "status", description: "What is going on" }]);
  server.recover();
  await bot.hear(last);
  expect(bot.heard().map(({ text }) => text)).toEqual(texts);
  await expect.poll(server.menu).toHaveLength(1);
});

test("a connection that falls silent is noticed and replaced", async () => {
  const bot = await startBot({ patience: { holdSeconds: 0.1, grace: 300, conflictOver: 0 } });
  bot.server.breakDown("silent");
  await expect
    .poll(bot.state)
    .toMatchObject({ state: "offline", reason: naming("no answer in time") });
  bot.server.recover();
  await bot.hear(bot.server.say(USER, "still there?"));
});

test("a second poller is named until it has gone", async () => {
  const bot = await startBot({ patience: { holdSeconds: 1, grace: 30_000, conflictOver: 100 } });
  const { TELEGRAM_API_ROOT: root, TELEGRAM_BOT_TOKEN: token } = bot.environment;
  const rival = async () => (await fetch(`${root}/bot${token}/getUpdates`)).json();
  const conflict = {
    state: "refused",
    reason: naming("Another program"),
    reasonZh: naming("另一个程序"),
  };
  await expect.poll(() => rival().then(() => bot.health)).toContainEqual(conflict);
  await expect.poll(bot.state).toEqual({ state: "connected" });
});

test("a webhook is reported by the check, and removed by starting", async () => {
  const server = await startTelegram();
  server.setWebhook("https://old.example/hook");
  const idle = await telegram.open(server.env([USER]), console);
  expect(await idle.check()).toMatchObject([{ state: "ok" }, { state: "warning" }]);
  const bot = await startBot({ server });
  await bot.hear(server.say(USER, "hello"));
});

test("a 429 on a poll is waited out", async () => {
  const bot = await startBot();
  bot.server.breakDown({ status: 429, retryAfter: 3600 });
  await expect.poll(() => polls(bot.server).at(-1).status).toBe(429);
  const before = polls(bot.server).length;
  bot.server.recover();
  // Longer than the pause after any other second failure.
  await new Promise((resolve) => setTimeout(resolve, 700));
  expect(polls(bot.server)).toHaveLength(before);
});

test.each([
  [23, 0],
  [30, 1],
])("after %i hours away, %i gap is reported", async (hours, count) => {
  const bot = await startBot();
  const since = Date.now() - hours * HOUR;
  bot.remembered.set("heardAt", since);
  bot.server.say(USER, "back");
  await expect.poll(() => bot.remembered.get("heardAt")).not.toBe(since);
  expect(bot.stored.filter(({ kind }) => kind === "gap")).toMatchObject(
    Array(count).fill({ since }),
  );
});

describe("a proxy", () => {
  test.each([
    ["the environment's carries polls, replies and downloads", {}, true],
    ["NO_PROXY is honoured", { NO_PROXY: "127.0.0.1" }, false],
    ["TELEGRAM_PROXY=none goes around it", { TELEGRAM_PROXY: "none" }, false],
  ])("%s", async (_, more, used) => {
    const { url, tunnelled } = await startProxy();
    const bot = await startBot({ env: { HTTP_PROXY: url, NO_PROXY: "other.test", ...more } });
    const { attachments } = await bot.hear(bot.server.sendVoice(USER, Buffer.from("sound")));
    await bot.channel.download(attachments[0]);
    await bot.deliver({ text: "hi" });
    for (const call of ["/getUpdates", "/sendMessage", "/files/"]) {
      expect(tunnelled.join().includes(call)).toBe(used);
    }
  });

  test("TELEGRAM_PROXY wins over NO_PROXY", async () => {
    const { url, tunnelled } = await startProxy();
    await startBot({ env: { TELEGRAM_PROXY: url, NO_PROXY: "*" } });
    expect(tunnelled.join()).toContain("/getUpdates");
  });
});
