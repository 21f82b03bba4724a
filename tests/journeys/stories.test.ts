// Four stories on Feishu, in Chinese and in the default mode, with the taps and messages that each
// takes. A model wrote the scripts, while it answered the real requests with nothing else to go by.
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFeishu } from "../support/feishu-server.ts";
import { makeRepository } from "../support/repository.ts";
import { copyOfSource } from "../support/source.ts";
import { bash, call, createWorld, OWNER, say, sayResult } from "../support/world.ts";

const SHOP = {
  "cart.js": "module.exports = ({ price, count }) => price;\n",
  "test.js": 'require("assert").equal(require("./cart.js")({ price: 2, count: 3 }), 6);\n',
  "shop.log": "order refused: the limit is 0\n",
  "limit.txt": "0\n",
  Makefile: "web-status:\n\t@echo up\nweb-restart:\n\t@cp limit.txt ../running\n",
};
const PROGRESS = /^(⚙️|⏱)/;

const edit = (file_path, old_string, new_string) => [
  call("Read", { file_path }),
  call("Edit", { file_path, old_string, new_string }),
];

async function stage({ source = undefined, rules = undefined } = {}) {
  const env = {
    ...{ SPOTTER_PERMISSIONS: undefined, SPOTTER_PROBATION: "1s" },
    ...{ SPOTTER_LANGUAGE: "zh", SPOTTER_TIMEZONE: "Asia/Shanghai" },
  };
  const w = await createWorld({ service: startFeishu, env, source, rules, start: false });
  onTestFinished(() => w.close());
  const shop = makeRepository(join(w.root, "code/shop"), SHOP).path;
  await w.start();

  /** Allows whatever asks, until an answer holds `end`. Progress is not counted as a message. */
  async function walk(begin, end) {
    const sent = w.watch();
    const tapped = new Set();
    await (typeof begin === "string" ? w.chat.say(OWNER, begin) : begin());
    const isOver = () => {
      for (const message of sent().filter(({ id }) => !tapped.has(id))) {
        if (!message.buttons.some(({ label }) => label === "允许")) continue;
        tapped.add(message.id);
        w.chat.tap(OWNER, message, "允许");
      }
      const isLive = ({ buttons }) => buttons.some(({ label }) => label === "停止");
      return sent().some((it) => it.text.includes(end) && !PROGRESS.test(it.text) && !isLive(it));
    };
    await w.until(end, isOver, 240_000);
    await w.idle();
    // Progress holds the answer's words until it shrinks, just after the answer has left.
    const messages = () => sent().filter((it) => !PROGRESS.test(it.text)).length;
    return () => ({ taps: tapped.size, messages: messages() });
  }
  return { w, shop, walk, last: () => w.model.requests.at(-1) };
}

test("a bug is fixed in a project that is named in words", async () => {
  const { w, shop, walk, last } = await stage();
  const cart = join(shop, "cart.js");
  w.model.when("总价", call("mcp__spotter__project", { use: "~/code/shop" }), say("好，去 shop。"));
  w.model.when("You have moved", [
    edit(cart, "=> price", "=> price * count"),
    bash("node test.js"),
    say("修好了：漏乘了数量。"),
  ]);
  const order = "~/code/shop 的购物车总价算错了，修一下";
  await expect.poll(await walk(order, "修好了")).toEqual({ taps: 1, messages: 3 });
  expect(last().history).toContain(`still to be finished:\n\n> ${order}`);
  expect(last().toolResults).toMatchObject([{ failed: false }]);
  await w.command("/diff", /：1 个文件.*price \* count/s);
  await w.command("/project workspace", "上次说到“~/code/shop");
  w.model.when(
    "回 shop",
    call("mcp__spotter__project", { use: "Shop", only: true }),
    say("到了。"),
  );
  await expect.poll(await walk("回 shop", "到了")).toEqual({ taps: 0, messages: 1 });
  expect((await w.sees("到了")).text).toContain("📁 shop");
  await w.command("/undo");
  await w.until("the undo", () => fs.readFileSync(cart, "utf8") === SHOP["cart.js"]);
});

test("the day is planned from the person's own date", async () => {
  const { w, walk, last } = await stage();
  await w.request("tools.call", { name: "todo", input: { command: "add 交房租 due:2020-01-01" } });
  w.model.when("今天", call("Skill", { skill: "today" }), call("mcp__spotter__today"), sayResult());
  await expect.poll(await walk("今天做什么", "交房租")).toEqual({ taps: 0, messages: 1 });
  const [, told] = /it is now \w+day (\S+ \S+) \(Asia\/Shanghai\)/.exec(last().history);
  expect(Math.abs(Date.parse(`${told}+08:00`) - last().at)).toBeLessThan(600_000);
  expect(last().system).not.toContain(told);
});

test("an alert is fixed by words typed under its question, and the chat knows of it", async () => {
  const alert = { name: "alert", on: { event: "alert" }, gather: "0s", prompt: "查一下这个告警。" };
  const { w, shop, walk, last } = await stage({
    rules: { rules: [{ ...alert, project: "~/code/shop", skills: ["investigate"] }] },
  });
  const ask = {
    title: "怎么处理？",
    options: ["只重启", "限额改成 5 并重启", "先不动"],
    key: "limit",
  };
  w.model.when("这个告警", [
    call("Skill", { skill: "investigate" }),
    bash("tail shop.log; cat limit.txt"),
    say(`下单失败，因为限额是 0。\n\n\`\`\`spotter\n${JSON.stringify({ ask: [ask] })}\n\`\`\``),
  ]);
  w.model.when("按方案2来", [
    edit(join(shop, "limit.txt"), "0", "5"),
    bash("make web-restart", { description: "重启服务", dangerouslyDisableSandbox: true }),
    say("已改成 5 并重启。"),
  ]);
  const emit = () => w.cli(["emit", "alert"], "order refused");
  await expect.poll(await walk(emit, "怎么处理")).toEqual({ taps: 0, messages: 3 });
  await expect.poll(await walk("按方案2来", "已改成")).toEqual({ taps: 2, messages: 3 });
  expect(fs.readFileSync(join(shop, "../running"), "utf8")).toBe("5\n");
  expect(last().text).toMatch(/2\. 限额改成 5.*按方案2来.*\(1 in all/s);

  await w.restart();
  const remember = call("mcp__spotter__remember", { text: "shop 的限额是 5。" });
  w.model.when("记下来", bash("echo 5 > note.txt"), remember, say("记下了。"));
  await expect.poll(await walk("记下来", "记下了")).toEqual({ taps: 1, messages: 2 });
  expect(last().history).toMatch(/> order refused.*Answer: 按方案2来.*> 已改成 5/s);
});

test("Spotter changes itself", { timeout: 300_000 }, async () => {
  const source = copyOfSource();
  onTestFinished(() => fs.rmSync(source, { recursive: true }));
  const { w, walk } = await stage({ source });
  w.model.when("竖线", [
    call("Skill", { skill: "spotter-source" }),
    bash("spotter source"),
    edit(join(source, "features/runs/runner/report.ts"), '.join(" | ")', '.join(" · ")'),
    bash("spotter restart", { timeout: 600_000 }),
    say("改好了，等你批准后重启。"),
  ]);
  w.model.when("The restart that you asked for is done", bash("spotter status"), say("已生效。"));
  await expect
    .poll(await walk("回复末尾的竖线换成圆点", "已生效"))
    .toEqual({ taps: 1, messages: 5 });
  expect((await w.sees("已生效")).text).toContain(" · Bash x1 · ");
});
