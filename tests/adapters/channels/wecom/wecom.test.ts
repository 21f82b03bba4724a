import { afterEach, describe, expect, test, vi } from "vitest";
import { wecom } from "../../../../adapters/channels/wecom/index.ts";
import { RobotName } from "../../../../adapters/channels/wecom/mention.ts";
import { conforms } from "../../../support/channel-conformance.ts";
import { GROUP, tryChannel, USER } from "../../../support/channel-trial.ts";
import { startProxy } from "../../../support/proxy-server.ts";
import { startWeCom } from "../../../support/wecom-server.ts";

const start = async (options?) => tryChannel(wecom, await startWeCom(options), options);

afterEach(() => vi.useRealTimers());

describe("conformance", () =>
  conforms(
    { plugin: wecom, startFarEnd: startWeCom, lacks: ["topics"] },
    /topic|a tap|an edit|removed|only once it is stored/,
  ));

test("a wrong secret is named with its fix, and replies are kept", async () => {
  const bot = await start({ env: { WECOM_SECRET: "mistyped" }, wait: false });
  const reason = expect.stringContaining("WECOM_SECRET");
  await expect
    .poll(bot.state)
    .toEqual({ state: "refused", reason, reasonZh: expect.stringContaining("重新复制") });
  expect(await bot.send({ text: "hi" })).toMatchObject({ ok: false, retry: true });
});

test("another program that takes the robot over is named", async () => {
  const bot = await start();
  bot.server.takeOver();
  const reason = expect.stringContaining("Another program");
  await expect.poll(bot.state).toMatchObject({ state: "refused", reason });
});

test("a group that takes only replies gets every message", async () => {
  const { server, hear, deliver, screen } = await start({ repliesOnly: true });
  const { at } = await hear(server.say(USER, "deploy", { group: GROUP, mention: true }));
  const ids = [...(await deliver({ text: "one" }, at)), ...(await deliver({ text: "two" }, at))];
  expect(screen()).toBe("one\ntwo");
  expect(new Set(ids).size).toBe(2);
});

test("someone who has never written is a failure that says so, without our address", async () => {
  const bot = await start();
  expect(await bot.send({ text: "hi" }, bot.channel.directChat("new"))).toMatchObject({
    retry: false,
    reason:
      "WeCom did not take the message (93006, invalid chatid). Write to the robot in that chat first.",
  });
});

test("a voice message arrives as WeCom's transcript", async () => {
  const { server, hear } = await start();
  const said = server.post(USER, { msgtype: "voice", voice: { content: "部署服务" } });
  expect((await hear(said)).attachments).toMatchObject([{ kind: "voice", transcript: "部署服务" }]);
});

test("a file's link and key are not stored, and an expired link says what to do", async () => {
  const { server, hear, channel } = await start();
  const message = await hear(server.sendFile(USER, Buffer.from("figures"), "a.csv"));
  expect(JSON.stringify(message)).not.toMatch(/http|aeskey/);
  server.expireLinks();
  await expect(channel.download(message.attachments[0])).rejects.toThrow("Send it again");
});

test("a picture too large to show goes as a file, and a tiny file is refused by name", async () => {
  const bot = await start();
  const text = "0123456789".repeat(1_050_000);
  await bot.deliver({ text: "", file: { kind: "picture", name: "chart.png", text } });
  expect(String(bot.server.messages()[0].file.data) === text).toBe(true);
  const tiny = await bot.send({ text: "", file: { kind: "file", name: "ok.txt", text: "ok" } });
  expect(tiny).toMatchObject({ retry: false, reason: expect.stringContaining("ok.txt") });
});

test("a connection that falls silent is replaced", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { server, hear } = await start();
  server.fallSilent();
  vi.advanceTimersByTime(90_000);
  await server.ready();
  expect((await hear(server.say(USER, "still there?"))).text).toBe("still there?");
});

test("a proxy carries the WebSocket and downloads", async () => {
  const { url, tunnelled } = await startProxy();
  const { server, hear, channel } = await start({ env: { WECOM_PROXY: url } });
  const { attachments } = await hear(server.sendPhoto(USER, Buffer.from("pixels")));
  expect(String(await channel.download(attachments[0]))).toBe("pixels");
  expect(tunnelled).toEqual(["/", expect.stringContaining("/files/")]);
});

test("buttons come on a card, once, and a tap takes them away (the SDK's README)", async () => {
  const { server, channel, send, stored, home } = await start();
  const buttons = [
    ["Allow", "Deny", "c", "d", "e", "f", "g"].map((label) => ({ label, data: label })),
  ];
  const [words, card] = channel.split({ text: "**Run it?**\n\nDetails", buttons });
  await send(words);
  const sent = await send(card, home, { key: "7.abc.1" });
  expect(await send(card, home, { key: "7.abc.1" })).toEqual(sent);
  expect(server.messages().map((it) => [it.text, it.buttons.length])).toEqual([
    ["Run it?\nDetails", 0],
    ["Run it?", 6],
  ]);
  const tap = server.tap(USER, server.messages()[1], "2. Deny");
  await expect.poll(() => tap.toast).toBe("Noted");
  expect(stored).toMatchObject([{ kind: "tap", at: home, data: "Deny", messageId: sent.id }]);
  expect(server.messages()[1].buttons).toEqual([]);
});

test("a kind of message that is not known is named", async () => {
  const { server, hear } = await start();
  const message = await hear(server.post(USER, { msgtype: "location", location: {} }));
  expect(message).toMatchObject({ text: "", unreadable: [{ zh: '内容类型 "location"' }] });
});

test.each([
  [
    ["@Shop Helper /status", "@Shop Helper 1", "yes @Shop Helper"],
    ["/status", "1", "yes"],
  ],
  [
    ["@Shop Helper\u2005yes", "/status @Shop Helper"],
    ["yes", "/status"],
  ],
  [["@my bot /status"], ["/status"]],
  [
    ["@助手 清理 /tmp", "@助手 解释 /status"],
    ["清理 /tmp", "解释 /status"],
  ],
  [
    ["@Spotter explain /status", "@Spotter ask @ann"],
    ["explain /status", "ask @ann"],
  ],
  [
    ["@Shop Helper /status", "@Shop deploy"],
    ["/status", "deploy"],
  ],
])("the robot's name goes, and no other word: %j", (texts, expected) => {
  const name = new RobotName();
  name.knowCommands([{ name: "status", description: "" }]);
  expect(texts.map((text) => name.remove(text))).toEqual(expected);
});
