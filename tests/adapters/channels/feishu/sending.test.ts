import { mkdtemp, rm, truncate, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { DIRECT, OWNER, PNG, setUp } from "./bot.ts";

test("a token refused after idle hours is replaced, and the reply is sent once", async () => {
  const bot = await setUp();
  await bot.send({ text: "one" });
  bot.server.revokeToken();
  expect(await bot.send({ text: "two" })).toMatchObject({ ok: true });
  expect(bot.server.messages().map(({ text }) => text)).toEqual(["one", "two"]);
  expect(bot.callsOf("signIn")).toHaveLength(2);
});

test("a reply whose receipt was lost shows once", async () => {
  const bot = await setUp();
  bot.server.failNext(1, { status: "lost" });
  expect(await bot.send({ text: "hi" }, { key: "k" })).toMatchObject({ ok: false, retry: true });
  const sent = await bot.send({ text: "hi" }, { key: "k" });
  expect(bot.server.messages()).toMatchObject([{ id: sent.id }]);
});

test("a 429 is waited out with no further call", async () => {
  const bot = await setUp();
  bot.server.failNext(1, { status: 429, retryAfter: 60 });
  expect(await bot.send({ text: "hi" })).toMatchObject({ retry: true, waitMs: 60_000 });
  expect(await bot.send({ text: "hi" })).toMatchObject({ retry: true });
  expect(bot.callsOf("create")).toHaveLength(1);
});

test("seven tables all arrive, with the footer once", async () => {
  const bot = await setUp();
  const tables = [1, 2, 3, 4, 5, 6, 7].map(
    (it) => `| a | b |\n|---|---|\n| row${it} | \`x\\|y\` |`,
  );
  await bot.send({ text: tables.join("\n\n"), footer: "[opus | $0.1]" });
  const texts = bot.server.messages().map(({ text }) => text);
  expect(texts).toHaveLength(3);
  expect(texts.join("\n").match(/row\d \| x\|y/g)).toHaveLength(7);
  expect(texts.map((text) => text.endsWith("[opus | $0.1]"))).toEqual([false, false, true]);
});

test("file names, local pictures and tags are text; web links are links", async () => {
  const bot = await setUp();
  const { id } = await bot.send({ text: "…" });
  const text =
    "README.md, [app.ts](/srv/shop/app.ts), ![chart](./out/chart.png), <at id=all></at>, [CI](https://ci.test/a_(1))";
  await bot.channel.edit(DIRECT, id, { text });
  expect(bot.server.messages()[0]).toMatchObject({
    text: "README.md, app.ts (/srv/shop/app.ts), chart (./out/chart.png), <at id=all></at>, CI",
    links: ["https://ci.test/a_%281%29"],
  });
});

test("refused formatting gives way to a plain card with its buttons, then to text", async () => {
  const bot = await setUp();
  const message = { text: "**Run** it?", buttons: [[{ label: "Allow", data: "a" }]] };
  for (const refusals of [1, 2]) {
    bot.server.failNext(refusals, { status: 400 });
    await bot.send(message);
  }
  expect(bot.server.messages()).toMatchObject([
    { text: "Run it?", buttons: [{ label: "Allow" }] },
    { text: "Run it?\n\n[Allow]", type: "text" },
  ]);
});

test("an address that the content check refuses is masked, with a note, in one more try", async () => {
  const bot = await setUp();
  bot.server.app.forbidden = /@example|13812345678|merger/;
  await bot.send({ text: "Ask dev@example.com or 13812345678." });
  expect(bot.server.messages()[0].text).toMatch(
    /^Ask d•••\(at\)example.com or 138••••5678.\n.*masked/,
  );
  expect(await bot.send({ text: "dev@example.com knows of the merger" })).toMatchObject({
    ok: false,
    retry: false,
  });
  expect(bot.callsOf("create")).toHaveLength(4);
});

test("the answer to a recalled message arrives as an ordinary one", async () => {
  const bot = await setUp();
  const said = bot.server.say(OWNER, "oops");
  bot.server.recall(said);
  await bot.send({ text: "done" }, { replyTo: said.id });
  expect(bot.server.messages()).toMatchObject([{ text: "done", chat: OWNER, replyTo: undefined }]);
});

test("a long option is shown whole, and a hundred buttons all arrive", async () => {
  const bot = await setUp();
  const labels = Array.from({ length: 100 }, (_, index) => `${"选".repeat(30)}${index}`);
  await bot.send({ text: "Which?", buttons: labels.map((label) => [{ label, data: "d" }]) });
  expect(bot.server.messages().flatMap(({ buttons }) => buttons.map(({ label }) => label))).toEqual(
    labels,
  );
});

test("files keep their names; what is no picture or no Opus arrives as a file", async ({
  onTestFinished,
}) => {
  const folder = await mkdtemp(`${tmpdir()}/feishu-`);
  onTestFinished(() => rm(folder, { recursive: true }));
  const bot = await setUp();
  const path = `${folder}/file`;
  const send = async (kind, name, bytes) => {
    if (bytes !== undefined) await writeFile(path, bytes);
    return bot.send({ text: "", file: { kind, name, path } });
  };
  const opus = Buffer.from("OggS....OpusHeadOggS\0\0\x00\x77\x01\x00", "latin1");
  await send("file", "周报（终稿）.md", "# 周报");
  await send("picture", "a.png", PNG);
  await send("picture", "broken.png", "no picture");
  await send("voice", "a.ogg", opus);
  await send("voice", "a.mp3", "ID3");
  expect(bot.server.messages().map(({ type }) => type)).toEqual([
    "file",
    "image",
    "file",
    "audio",
    "file",
  ]);
  expect(bot.server.messages()[0].file).toEqual({
    name: "周报（终稿）.md",
    data: Buffer.from("# 周报"),
  });
  expect(bot.callsOf("uploadFile")[2].params.duration).toBe("2000");
  expect(await send("file", "a", "")).toMatchObject({
    retry: false,
    reason: expect.stringContaining("empty"),
  });
  await truncate(path, 31 * 2 ** 20);
  expect(await send("file", "a")).toMatchObject({
    retry: false,
    reason: expect.stringContaining("30 MB"),
  });
});

test("an hour of live progress costs under 45 calls", async () => {
  const { channel } = await setUp();
  let writes = 1;
  for (let time = 0; time < 3_600_000; writes += 1) time += channel.livePause(writes, DIRECT);
  expect(writes).toBeLessThan(45);
  expect(channel.livePause(1, DIRECT)).toBeLessThanOrEqual(1500);
});

test("past the month's budget progress stops, also after a restart, and answers go on", async () => {
  const bot = await setUp({ env: { FEISHU_LIVE_CALLS: "1" } });
  await bot.start();
  const { id } = await bot.send({ text: "…" }, { live: true });
  await bot.stop();
  await bot.start();
  const refused = { ok: false, reason: expect.stringContaining("FEISHU_LIVE_CALLS") };
  expect(await bot.channel.edit(DIRECT, id, { text: "half" }, { live: true })).toMatchObject(
    refused,
  );
  await bot.channel.edit(DIRECT, id, { text: "whole" });
  expect(bot.server.messages()).toMatchObject([{ text: "whole", edits: 1 }]);
});

test("speech over a minute is recognised in pieces, and a refusal says what it needs", async () => {
  const { channel, server } = await setUp();
  const pcm = new Uint8Array(61 * 32_000);
  await expect(channel.transcribe(pcm)).rejects.toThrow("paid plan");
  server.app.scopes.add("speech_to_text:speech");
  server.app.heard = "重启服务";
  expect(await channel.transcribe(pcm)).toBe("重启服务 重启服务");
});

test("a card that was just tapped is updated once its lock is over (Feishu's page on card callbacks)", async () => {
  const bot = await setUp();
  await bot.start();
  const { id } = await bot.send({ text: "Run it?", buttons: [[{ label: "Allow", data: "yes" }]] });
  bot.server.tap(OWNER, bot.server.messages()[0], "Allow");
  await expect.poll(() => bot.received).toHaveLength(1);
  bot.server.refuse("patch", 230099, "ErrCode: 11310; ErrMsg: card action is lock");
  expect(await bot.channel.edit(DIRECT, id, { text: "**Allowed**" })).toMatchObject({ ok: true });
  expect(bot.server.messages()).toMatchObject([{ text: "Allowed", buttons: [] }]);
  expect(bot.callsOf("patch").at(-1).params.content).toContain("**Allowed**");
});

test("a reply is kept through what passes or can be mended (larksuite/cli's error codes)", async () => {
  const bot = await setUp();
  for (const [user, code] of [99991662, 99991673, 232096, 234019, 11232, 11233].entries()) {
    bot.server.refuse("create", code, "refused");
    const sent = await bot.send({ text: "hi" }, { to: bot.channel.directChat(`ou_${user}`) });
    expect([code, sent.retry]).toEqual([code, true]);
  }
});

test("a group that takes no cards gets the words", async () => {
  const bot = await setUp();
  bot.server.app.cardless = 7;
  await bot.send({ text: "**done**" }, { to: { channel: "feishu", chat: "oc_group7" } });
  expect(bot.server.messages()).toMatchObject([{ type: "text", text: "done" }]);
});
