import fc from "fast-check";
import { expect, test } from "vitest";
import { richCard, split } from "../../../../adapters/channels/feishu/card.ts";
import { readContent } from "../../../../adapters/channels/feishu/content.ts";
import { readScreen } from "../../../support/feishu-screen.ts";
import { markdown } from "../../../support/markdown.ts";

const seen = (text) => readScreen("interactive", richCard({ text }), new Map()).text;

test("any content of any type is read without an error", () => {
  const type = fc.constantFrom("text", "post", "image", "file", "location", "interactive", "new");
  const post = fc.array(fc.array(fc.jsonValue())).map((content) => JSON.stringify({ content }));
  fc.assert(
    fc.property(type, fc.oneof(fc.json(), fc.string(), post), (type, content) => {
      expect(readContent({ id: "om_1", type, content, mentions: [] }).text).toBeTypeOf("string");
    }),
  );
});

test("other people's mentions keep their names, the tenth too", () => {
  const mentions = [
    { key: "@_user_1", id: "ou_bot", name: "Spotter" },
    { key: "@_user_10", id: "ou_2", name: "$& ops" },
  ];
  const content = JSON.stringify({ text: "@_user_1 ask @_user_10 and @_all" });
  expect(readContent({ id: "om_1", type: "text", content, mentions }, ["ou_bot"]).text).toBe(
    "ask @$& ops and @all",
  );
});

test("escaped signs reach the screen as they were meant", () => {
  const signs = fc.string({ unit: fc.constantFrom(..."<>*_~`[]()!\\|&#;:-+=.1"), minLength: 1 });
  fc.assert(
    fc.property(signs, (text) => {
      expect(seen(text.replace(/\D/g, "\\$&"))).toBe(text);
    }),
  );
});

test("an exclamation before a link does not make it a picture", () => {
  expect(seen("Deployed!https://shop.test")).toBe("Deployed!https://shop.test");
});

test("any Markdown makes cards that Feishu accepts, with every letter", () => {
  const letters = (text) => text.match(/\p{Script=Han}/gu)?.length ?? 0;
  fc.assert(
    fc.property(markdown, (text) => {
      const shown = split({ text }).map((part) => seen(part.text));
      expect(letters(shown.join(""))).toBeGreaterThanOrEqual(letters(text));
    }),
  );
});

test("text that grows when it is escaped still fits", () => {
  const text = `${'"<汉\\'.repeat(3000)}!`;
  const parts = split({ text, footer: "end" });
  const shown = parts.map((part) => readScreen("interactive", richCard(part), new Map()).text);
  expect(shown.join("").match(/"<汉/g)?.length).toBeGreaterThan(3000 - parts.length);
  expect(shown.join("").match(/汉/g)).toHaveLength(3000);
});

const read = (body, type = "post", mentions = []) =>
  readContent({ id: "om_1", type, content: JSON.stringify(body), mentions }, ["ou_bot", "cli_1"]);
const text = (words, ...style) => ({ tag: "text", text: words, style });

// Shapes from larksuite/cli, larksuite/openclaw-lark and the messages that their users captured.
test.each([
  ["flat content", { content: [text("a "), text("b")] }, "a b"],
  ["a post wrapped in its language", { zh_cn: { title: "T", content: [[text("a")]] } }, "T\na"],
  [
    "struck-out words",
    { content: [[text("delete "), text("prod ", "lineThrough"), text("test")]] },
    "delete ~~prod~~ test",
  ],
  ["inline code", { content: [[text("rm *", "codeInline")]] }, "`rm *`"],
  [
    "the second form",
    { content: [[text("ls")]], content_v2: [[{ tag: "md", text: "`ls`" }]] },
    "`ls`",
  ],
  ["an empty second form", { content: [[text("ls")]], content_v2: [] }, "ls"],
  [
    "the bot's open id",
    { content: [[{ tag: "at", user_id: "ou_bot", user_name: "S" }, text(" /stop")]] },
    "/stop",
  ],
  [
    "a colleague's open id",
    { content: [[{ tag: "at", user_id: "ou_2", user_name: "Ann" }]] },
    "@Ann",
  ],
  [
    "the bot in Markdown",
    { content_v2: [[{ tag: "md", text: '<at user_id="ou_bot">S</at> go' }]] },
    "go",
  ],
])("a post is read with %s", (_, body, expected) => {
  expect(read(body)).toEqual({ text: expected, attachments: [], unreadable: [] });
});

test("a picture that both forms of a post hold is attached once", () => {
  const content = [[{ tag: "img", image_key: "img_1" }]];
  const { attachments } = read({ content, content_v2: [[{ tag: "md", text: "![](img_1)" }]] });
  expect(attachments).toEqual([{ kind: "picture", reference: "om_1/img_1" }]);
});

test("a folder and an unknown piece are named, and the rest is kept (larksuite/cli#2515)", () => {
  const files = [
    { file_key: "file_1", file_name: "a.csv", is_folder: false },
    { file_key: "file_2", file_name: "logs", is_folder: true },
  ];
  expect(read({ content: [[text("sum up"), { tag: "poll" }]], files })).toMatchObject({
    text: "sum up",
    attachments: [{ name: "a.csv" }],
    unreadable: [
      { en: 'content of the type "poll"' },
      { en: 'a folder "logs"', zh: '文件夹 "logs"' },
    ],
  });
});

test("a voice message brings Feishu's transcript, if it has one (OpenClaw)", () => {
  const transcriptOf = (speech_to_text) =>
    read({ file_key: "f", speech_to_text }, "audio").attachments[0].transcript;
  expect([transcriptOf("部署"), transcriptOf("")]).toEqual(["部署", undefined]);
});
