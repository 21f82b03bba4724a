import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { readCommand } from "../../../../features/chat/messages/typed.ts";
import { createWorld } from "../../../support/world.ts";

const COMMANDS = [
  { name: "stop", usage: "[N]" },
  { name: "clear", aliases: ["new"] },
  { name: "todo", usage: "[add TEXT | done N]" },
  { name: "remember", usage: "TEXT" },
  { name: "model", usage: "[NAME | default]" },
  { name: "project", usage: "[NAME | add DIRECTORY]" },
].map(({ name, ...chat }) => ({ name, chat }));
const read = (text) => {
  const found = readCommand(text, COMMANDS);
  return found && `${found.action.name}|${found.args}`;
};

test.each([
  ["/stop.", "stop|"],
  [" /Stop!!", "stop|"],
  ["／ｓｔｏｐ　３。", "stop|3"],
  ["、stop", "stop|"],
  ["/ stop, please", "stop|please"],
  ["/clear。", "clear|"],
  ["/new一下", "clear|一下"],
  ["/todo添加买菜", "todo|添加买菜"],
  ["/remember：我住在上海。", "remember|我住在上海。"],
  ["/remember:\nＡ is Ann.", "remember|Ａ is Ann."],
  ["/remember .env is private", "remember|.env is private"],
  ["/model Default.", "model|default"],
  ["/model Qwen3.5", "model|Qwen3.5"],
  ["/project Add ..", "project|add .."],
  ["/project Shop", "project|Shop"],
  ["/todo/inbox.md is empty", undefined],
  ["/todo.md", undefined],
  ["/clear按钮坏了", undefined],
  ["/stopwatch", undefined],
  ["please /stop", undefined],
])("reads %j", (text, expected) => {
  expect(read(text)).toBe(expected);
});

test("free text arrives as it was typed", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      expect(read(`/remember ${text}`)).toBe(`remember|${text.trim()}`);
    }),
  );
});

test("over the rate limit, every form of /stop still works", async () => {
  const w = await createWorld({ env: { SPOTTER_MESSAGES_PER_MINUTE: "1" } });
  onTestFinished(w.close);
  for (const form of ["/stop", "/Stop.", "／stop。", "/stop now"]) {
    await w.command(form, "Nothing is running");
  }
  expect(w.model.requests).toEqual([]);
});
