import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { contentOf } from "../../../../adapters/channels/telegram/content.ts";
import { toMarkdown } from "../../../../adapters/channels/telegram/entities.ts";
import { GROUP, USER } from "../../../support/channel-trial.ts";
import { startTelegram } from "../../../support/telegram-server.ts";
import { startBot } from "./bot.ts";

const ADDRESSED = { group: GROUP, mention: true };

test.each([
  ["a direct chat", {}],
  ["a group, where only the first names the bot", ADDRESSED],
])("of a paste cut in two, only the long part waits for more, in %s", async (_, where) => {
  const { server, hear, heard } = await startBot();
  const at = Date.now();
  server.say(USER, "a".repeat(4000), { ...where, at });
  await hear(server.say(USER, "b".repeat(2000), { group: where.group, at }));
  expect(heard().map((it) => [it.text.length, it.expectsMore])).toEqual([
    [4000, true],
    [2000, false],
  ]);
});

test("a reply in a forum's General topic is the same place, and is answered there", async () => {
  const { server, hear, deliver } = await startBot();
  const first = await hear(server.say(USER, "deploy", ADDRESSED));
  const [id] = await deliver({ text: "Deployed" }, first.at);
  const reply = await hear(server.say(USER, "undo that", { group: GROUP, replyTo: { id } }));
  expect(reply).toMatchObject({ text: "undo that", quoted: { text: "Deployed" } });
  expect(reply.at).toEqual(first.at);
  await deliver({ text: "Undone" }, reply.at, reply.id);
  expect(server.calls.findLast((it) => it.sending).params.message_thread_id).toBeUndefined();
});

test("talk in a topic that the bot opened, and another bot's command, start nothing", async () => {
  const { server, hear, heard } = await startBot();
  server.say(USER, "lunch?", { group: GROUP, topic: 7 });
  server.say(USER, "/status@other_bot", { group: GROUP });
  server.post(USER, { new_chat_members: [] });
  await hear(server.say(USER, "/start anything"));
  expect(heard().map(({ text }) => text)).toEqual(["/help"]);
});

test("in a group, a command counts with a full stop or Chinese words joined on", async () => {
  const { server, channel, hear, heard } = await startBot();
  await channel.setMenu(["stop", "todo"].map((name) => ({ name, description: name })));
  const typed = [
    "/stop@other_bot.",
    "/todo/inbox.md",
    "/todo.txt",
    "/stop@spotter_bot.",
    "/stop。",
  ];
  for (const text of typed) server.say(USER, text, { group: GROUP });
  await hear(server.say(USER, "/todo添加买菜", { group: GROUP }));
  expect(heard().map(({ text }) => text)).toEqual(["/stop.", "/stop。", "/todo添加买菜"]);
});

test("with 120 skills and awkward names, the menu is valid and each entry works", async () => {
  const { server, channel, hear } = await startBot();
  const awkward = ["git-activity", "git_activity", "周报", "Deploy", "x".repeat(50)];
  const names = [...awkward, ...Array.from({ length: 115 }, (_, index) => `skill-${index}`)];
  await channel.setMenu(names.map((name) => ({ name, description: "long\n".repeat(100) })));
  expect(new Set(server.menu().map(({ command }) => command)).size).toBe(100);
  const said = server.menu().map(({ command }) => server.say(USER, `/${command} now`));
  const texts = (await Promise.all(said.map(hear))).map(({ text }) => text);
  expect(texts).toEqual(names.slice(0, 100).map((name) => `/${name} now`));
});

test("a tap too old to be answered counts once, and polling goes on", async () => {
  const { server, deliver, hear, stored } = await startBot();
  await deliver({ text: "Run it?", buttons: [[{ label: "Allow", data: "yes" }]] });
  const old = server.tap(USER, server.messages()[0], "Allow", Date.now() - 3_600_000);
  await expect.poll(() => server.calls.some((it) => /too old/.test(it.description))).toBe(true);
  await hear(server.say(USER, "next"));
  expect(stored.map(({ kind }) => kind)).toEqual(["tap", "message"]);
  expect(server.acknowledged(old)).toBe(true);
  const fresh = server.tap(USER, server.messages()[0], "Allow");
  await expect.poll(() => fresh.toast).toBe("Noted");
});

test("a forwarded command is someone else's words", async () => {
  const { server, hear } = await startBot();
  const forward_origin = { type: "hidden_user", sender_user_name: "Ann", date: 1 };
  const message = await hear(server.post(USER, { text: "/clear", forward_origin }));
  expect(message).toMatchObject({ text: "", forwarded: "Ann: /clear" });
});

test("an anonymous admin is the group, not the user id that all of them share", async () => {
  const { server, hear } = await startBot();
  const from = { id: 1087968824, is_bot: true, first_name: "Group" };
  const fields = { text: "/status@spotter_bot", from, sender_chat: { id: -7, title: "Ops" } };
  const message = await hear(server.post(USER, fields, { group: GROUP }));
  expect(message.from).toEqual({ id: "-7", name: "Ops" });
});

test("a sticker and a location arrive as words", async () => {
  const { server, hear } = await startBot();
  const sticker = await hear(server.post(USER, { sticker: { emoji: "👍" } }));
  const place = await hear(server.post(USER, { location: { latitude: 31.2, longitude: 121.5 } }));
  expect([sticker.text, place.text]).toEqual(["[Sticker: 👍]", "[Location: 31.2, 121.5]"]);
});

test("a file over 20 MB says so, also when its size was not given", async () => {
  const { server, hear, channel } = await startBot();
  const said = server.sendFile(USER, new Uint8Array(21 * 1024 * 1024), "dump.sql");
  const [file] = (await hear(said)).attachments;
  await expect(channel.download(file)).rejects.toThrow("only 20 MB");
  await expect(channel.download({ ...file, bytes: undefined })).rejects.toThrow("only 20 MB");
});

test("code stays code and a link keeps its address, also after an emoji", () => {
  const entities = [
    { type: "text_link", offset: 3, length: 4, url: "https://a.example/" },
    { type: "pre", offset: 8, length: 5, language: "sh" },
  ];
  expect(toMarkdown("😀 this ls -l", entities)).toBe(
    "😀 [this](https://a.example/) \n```sh\nls -l\n```",
  );
});

test("whatever the ranges, every character of a message is kept once, in order", () => {
  const type = fc.constantFrom("bold", "code", "pre", "blockquote", "text_link", "spoiler");
  const entity = fc.record({ type, offset: fc.nat(14), length: fc.nat(14) });
  fc.assert(
    fc.property(fc.array(entity), (entities) => {
      expect(toMarkdown("012 345\n6789", entities).replace(/\D/g, "")).toBe("0123456789");
    }),
  );
});

test("a formatted paste arrives as Markdown, with its picture (grammyjs/types, rich.ts)", async () => {
  const { server, hear, channel } = await startBot();
  const paragraph = (...text) => ({ type: "paragraph", text });
  const blocks = [
    paragraph({ type: "mention", text: "@spotter_bot" }, " do this"),
    { type: "heading", size: 2, text: "Plan" },
    paragraph({ type: "strikethrough", text: "drop" }, " ", {
      type: "url",
      text: "CI",
      url: "https://ci.test",
    }),
    { type: "list", items: [{ label: "1.", has_checkbox: true, blocks: [paragraph("ship")] }] },
    { type: "table", cells: [[{ text: "a|b" }], [{ text: { type: "code", text: "c" } }]] },
    { type: "pre", language: "sh", text: "ls *" },
    { type: "photo", photo: [server.upload(Buffer.from("pixels"))], caption: { text: "chart" } },
    { type: "hologram" },
  ];
  const message = await hear(server.post(USER, { rich_message: { blocks } }, { group: GROUP }));
  expect(message.text.split("\n\n")).toEqual([
    "do this",
    "## Plan",
    "~~drop~~ [CI](https://ci.test)",
    "1. [ ] ship",
    "| a\\|b |\n| --- |\n| `c` |",
    "```sh\nls *\n```",
    "chart",
  ]);
  expect(String(await channel.download(message.attachments[0]))).toBe("pixels");
  expect(message.unreadable).toMatchObject([{ en: 'content of the type "hologram"' }]);
});

test("however a rich message is nested, every word is kept", () => {
  const { block } = fc.letrec((tie) => ({
    text: fc.oneof(
      { maxDepth: 3 },
      fc.constant("字"),
      fc.array(tie("text"), { maxLength: 3 }),
      fc.record({ type: fc.constantFrom("bold", "code", "spoiler", "new"), text: tie("text") }),
    ),
    block: fc.oneof(
      { maxDepth: 3 },
      fc.record({ type: fc.constantFrom("paragraph", "pre", "heading", "new"), text: tie("text") }),
      fc.record({
        type: fc.constant("details"),
        summary: tie("text"),
        blocks: fc.tuple(tie("block")),
      }),
      fc.record({
        type: fc.constant("blockquote"),
        credit: tie("text"),
        blocks: fc.tuple(tie("block")),
      }),
      fc.record({
        type: fc.constant("list"),
        items: fc.tuple(fc.record({ blocks: fc.tuple(tie("block")) })),
      }),
    ),
  }));
  const count = (text) => text.split("字").length;
  fc.assert(
    fc.property(fc.array(block), (blocks) => {
      expect(count(contentOf({ rich_message: { blocks } }).description)).toBe(
        count(JSON.stringify(blocks)),
      );
    }),
  );
});

test("a reply to another chat brings its file (grammyjs/types, ExternalReplyInfo)", async () => {
  const { server, hear } = await startBot();
  const document = { ...server.upload(Buffer.from("1")), file_name: "a.csv" };
  const { quoted } = await hear(
    server.post(USER, { text: "sum up", external_reply: { document } }),
  );
  expect(quoted.attachments).toMatchObject([{ name: "a.csv" }]);
});

test("a self-hosted server's file is read from its folder (tdlib/telegram-bot-api)", async () => {
  const folder = mkdtempSync(`${tmpdir()}/bot-api-`);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  async function download(selfHosted) {
    const { server, hear, channel } = await startBot({
      server: await startTelegram({ selfHosted }),
    });
    const { attachments } = await hear(server.sendFile(USER, Buffer.from("figures"), "a.csv"));
    return String(await channel.download(attachments[0]));
  }
  expect(await download({ folder })).toBe("figures");
  await expect(download({})).rejects.toThrow("--local");
});

test.each([true, false])(
  "a group that becomes a supergroup stays one chat (announced: %s)",
  async (isAnnounced) => {
    const { server, hear, heard, deliver, channel, stored, remembered } = await startBot();
    const { at } = await hear(server.say(USER, "before", ADDRESSED));
    server.migrate(USER, GROUP, GROUP + 1, { isAnnounced });
    await hear(server.say(USER, "elsewhere"));
    const [id] = await deliver({ text: "Run?", buttons: [[{ label: "Allow", data: "yes" }]] }, at);
    const [shown] = server.messages();
    server.tap(USER, shown, "Allow");
    server.say(USER, "after", { group: GROUP + 1, replyTo: shown });
    await expect.poll(() => heard().at(-1)).toMatchObject({ text: "after", at, quoted: { id } });
    expect(stored.find(({ kind }) => kind === "tap")).toMatchObject({ at, messageId: id });
    await channel.edit(at, id, { text: "Ran" });
    expect(server.messages()).toMatchObject([{ chat: GROUP + 1, text: "Ran" }]);
    expect(server.calls.filter(({ status }) => status === 400)).toHaveLength(isAnnounced ? 0 : 1);
    expect(remembered.get("moved")).toHaveLength(1);
  },
);

test("a message that was corrected before it was fetched is read as corrected", async () => {
  const { server, hear } = await startBot();
  const said = server.say(USER, "drop prod");
  server.edit(said, { text: "drop test" });
  expect((await hear(said)).text).toBe("drop test");
});
