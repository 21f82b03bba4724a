import { afterEach, describe, expect, test, vi } from "vitest";
import { dingtalk } from "../../../../adapters/channels/dingtalk/index.ts";
import { conforms } from "../../../support/channel-conformance.ts";
import { GROUP, tryChannel, USER } from "../../../support/channel-trial.ts";
import { startDingTalk } from "../../../support/dingtalk-server.ts";
import { startProxy } from "../../../support/proxy-server.ts";

const start = async (options?) => tryChannel(dingtalk, await startDingTalk(), options);
const connections = ({ calls }) => calls.filter(({ method }) => method.endsWith("/open")).length;

afterEach(() => vi.useRealTimers());

describe("conformance", () =>
  conforms(
    { plugin: dingtalk, startFarEnd: startDingTalk, lacks: ["topics"] },
    /topic|a tap|an edit|removed/,
  ));

test("half the credentials are refused by name", () => {
  expect(() => dingtalk.isConfigured({ DINGTALK_CLIENT_ID: "ding1" })).toThrow(
    "DINGTALK_CLIENT_SECRET is not set",
  );
});

test("a wrong secret is named with its fix, and replies are kept", async () => {
  const bot = await start({ env: { DINGTALK_CLIENT_SECRET: "mistyped" }, wait: false });
  const reason = expect.stringContaining("DINGTALK_CLIENT_SECRET");
  await expect
    .poll(bot.state)
    .toEqual({ state: "refused", reason, reasonZh: expect.stringContaining("重新复制") });
  expect(await bot.send({ text: "hi" })).toMatchObject({ ok: false, retry: true, reason });
  expect(await bot.channel.check()).toMatchObject([{ state: "failed", detail: reason }]);
});

test("a missing permission is named, and the reply is kept", async () => {
  const bot = await start();
  bot.server.failNext(1, { status: 403 });
  const reason = expect.stringContaining("qyapi_robot_sendmsg");
  expect(await bot.send({ text: "hi" })).toMatchObject({ retry: true, reason });
});

test("an expired token is replaced, and words and files are sent once", async () => {
  const bot = await start();
  const file = { kind: "picture", name: "chart.png", text: "pixels" };
  for (const part of [{ text: "one" }, { text: "two" }, { text: "", file }]) {
    bot.server.expireToken();
    await bot.deliver(part);
  }
  const shown = bot.server.messages().map((it) => it.file?.name ?? it.text);
  expect(shown).toEqual(["one", "two", "chart.png"]);
});

test("a recipient whom DingTalk leaves out of a success is a failure", async () => {
  const bot = await start();
  expect(await bot.send({ text: "hi" }, bot.channel.directChat("left"))).toMatchObject({
    ok: false,
    retry: false,
    reason: expect.stringContaining("visible range"),
  });
});

test("a visitor from another organisation cannot pass for the owner", async () => {
  const { server, hear, home } = await start();
  const fields = { msgtype: "text", text: { content: "hi" }, senderCorpId: "elsewhere" };
  const { from } = await hear(server.post(USER, fields, { group: GROUP, mention: true }));
  expect(from.id).not.toBe(home.chat);
});

test("a voice message brings DingTalk's transcript, and gets a reaction", async () => {
  const { server, hear, channel } = await start();
  const said = server.sendVoice(USER, Buffer.from("sound"), "部署服务");
  const { attachments, at, id } = await hear(said);
  expect(attachments).toMatchObject([{ kind: "voice", transcript: "部署服务" }]);
  await channel.mark(at, id, "received");
  expect(server.reactionTo(said)).toBe("👀");
});

test("DingTalk's ping is answered, and its request to move is followed", async () => {
  const { server, hear, health } = await start();
  const ping = server.announce("ping");
  await expect.poll(() => server.acknowledged(ping)).toBe(true);
  server.announce("disconnect");
  await expect.poll(() => connections(server)).toBe(2);
  await server.ready();
  await hear(server.say(USER, "still there?"));
  expect(health.filter((it) => "reason" in it)).toEqual([]);
});

test("a connection that falls silent is replaced", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { server, hear } = await start();
  server.fallSilent();
  vi.advanceTimersByTime(30_000);
  await server.ready();
  expect((await hear(server.say(USER, "still there?"))).text).toBe("still there?");
});

test("a proxy carries calls and the WebSocket", async () => {
  const { url, tunnelled } = await startProxy();
  const bot = await start({ env: { DINGTALK_PROXY: url } });
  await bot.deliver({ text: "hi" });
  const paths = bot.server.calls.map(({ method }) => method);
  expect(tunnelled.toSorted()).toEqual([...paths, "/connect"].sort());
});

// The shapes below are those that soimy/openclaw-channel-dingtalk reads.
test("a quote of the robot's message has the id that sending gave", async () => {
  const { server, hear, deliver } = await start();
  const [id] = await deliver({ text: "Deploy?" });
  expect((await hear(server.say(USER, "yes", { replyTo: { id } }))).quoted.id).toBe(id);
});

test("quoted words are found in content.content too", async () => {
  const { server, hear } = await start();
  const repliedMsg = { msgId: "earlier", msgType: "text", content: { content: "it is down" } };
  const said = server.post(USER, { msgtype: "text", text: { content: "why?", repliedMsg } });
  expect((await hear(said)).quoted.text).toBe("it is down");
});

test("a forward is someone else's words, and what it lacks is named", async () => {
  const { server, hear } = await start();
  const chatRecord = JSON.stringify([
    { senderName: "Ann", msgType: "text", content: "/clear" },
    { senderName: "Bo", msgType: "file", fileName: "a.csv" },
  ]);
  expect(
    await hear(server.post(USER, { msgtype: "chatRecord", content: { chatRecord } })),
  ).toMatchObject({
    text: "",
    forwarded: "Ann: /clear",
    unreadable: [{ en: 'a file "a.csv"' }],
  });
});

test("a long answer is cut before DingTalk would cut it", async () => {
  const { server, deliver } = await start();
  await deliver({ text: "word ".repeat(1000) });
  expect(server.messages().flatMap(({ text }) => text.split(" "))).toHaveLength(1000);
});
