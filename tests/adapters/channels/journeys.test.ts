// What is particular to each service, through the built gateway and the real agent.

import { expect, onTestFinished, test } from "vitest";
import { startDingTalk } from "../../support/dingtalk-server.ts";
import { startFeishu } from "../../support/feishu-server.ts";
import { startWeCom } from "../../support/wecom-server.ts";
import { bash, createWorld, OWNER, STRANGER, say, script } from "../../support/world.ts";

const rules = { profiles: { echo: { agent: "command", command: "sed '1,/<.instructions>/d'" } } };

test.each([
  ["DingTalk", startDingTalk],
  ["WeCom", startWeCom],
])("on %s the owner pairs, approves by number, and gets a long answer", async (name, service) => {
  const env = { SPOTTER_PERMISSIONS: "ask", [`${name.toUpperCase()}_ALLOWED_USERS`]: undefined };
  const world = await createWorld({ service, env });
  onTestFinished(world.close);
  const { chat } = world;
  await chat.ready();
  const [code] = await world.until("the code", () =>
    /\b[2-9A-Z]{4}-[2-9A-Z]{4}\b/.exec(world.output()),
  );
  await world.command(code);
  /** On WeCom a question is on screen once its card has followed, or has been left out. */
  const questionsShown = (count) =>
    world.until("the card", () => {
      const cards = chat.calls.filter(({ params }) => params?.template_card).length;
      const leftOut = world.log().split("without its card").length - 1;
      return name !== "WeCom" || cards + leftOut >= count;
    });

  const answer = `${"一行很长的结果。\n".repeat(1500)}The end.`;
  chat.say(OWNER, `deploy ${script(bash("echo once >> deployed.txt"), say(answer))}`);
  const question = await world.sees("Reply with a number");
  expect(question.raw).toContain("1. Allow");
  if (name === "WeCom") await world.button("1. Allow");
  await world.command("1", "", { user: STRANGER });
  await world.sees("Let them in?");
  await questionsShown(2);
  await world.command("1", "Two questions are waiting");
  await world.command("ignore", "→ Ignore");
  expect(world.read("deployed.txt")).toBe("");

  chat.redeliver(chat.say(OWNER, "1"));
  await world.answered("answer.md");
  expect(world.read("deployed.txt")).toBe("once\n");
  expect(String((await world.sees("The end.")).file.data)).toBe(answer);

  const { message } = await world.turn("and here?", [], { group: 5001, mention: true });
  expect(message.chat).toBe(5001);
  await world.command("hello", "private", { user: STRANGER + 1 });
  await world.sees(String(STRANGER + 1));
  await questionsShown(3);
  await world.command("3", "write the words of the option");
  await world.command("As a guest", "→ As a guest");
  expect(await world.request("runs.list")).toHaveLength(2);
  expect(chat.violations).toEqual([]);
});

test("an edit on Telegram is answered, and runs only on a tap", async () => {
  const world = await createWorld({ env: { SPOTTER_AGENT: "echo" }, rules });
  onTestFinished(world.close);
  const { chat } = world;
  const said = chat.say(OWNER, "drop prod");
  await world.sees("drop prod");
  chat.edit(said, { link_preview_options: {} });
  chat.edit(said, { text: "drop test" });
  const send = await world.button("Send the new version", "drop test");
  expect(chat.messages().filter(({ text }) => text.includes("You edited"))).toHaveLength(1);
  expect(await world.request("runs.list")).toHaveLength(1);
  send();
  send();
  await world.sees("This replies to");
  await world.command("/help");
  expect(await world.request("runs.list")).toHaveLength(2);
});

test("on Feishu the welcome, an unreadable part and a failed download are said in Chinese", async () => {
  const env = { SPOTTER_AGENT: "echo", SPOTTER_LANGUAGE: undefined };
  const world = await createWorld({ service: startFeishu, env, rules });
  onTestFinished(world.close);
  const { chat } = world;
  await chat.ready();
  await world.command("/help", "直接说就行");
  expect(chat.messages()[0].text).toMatch(/\p{sc=Han}/u);
  chat.post(OWNER, "sticker", { file_key: "file_1" });
  await world.sees("读不到的部分：表情包");
  chat.refuse("download", 234037, "Downloaded file size exceeds limit.");
  chat.sendFile(OWNER, Buffer.from("1"), "a.csv");
  await world.sees("100 MB 以内");
  expect(await world.request("runs.list")).toEqual([]);

  const files = [{ file_key: "file_2", file_name: "logs", is_folder: true }];
  chat.post(OWNER, "post", { content: [[{ tag: "text", text: "sum this folder up" }]], files });
  await world.sees('I cannot read this part of your message: a folder "logs"');
  await world.sees('the person was told: a folder "logs"');
  await world.until("the menu", () => chat.app.commands.some(({ command }) => command === "stop"));
  expect(chat.violations).toEqual([]);
});
