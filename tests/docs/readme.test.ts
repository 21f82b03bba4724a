// The conversation in each README is what the product says, in the default mode, to a scripted model.
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startFeishu } from "../support/feishu-server.ts";
import { installed } from "../support/programs.ts";
import { makeRepository } from "../support/repository.ts";
import { CLIP, SPEECH_KEY, startSpeechApi } from "../support/speech.ts";
import { bash, CHECKOUT, call, createWorld, OWNER, say } from "../support/world.ts";

const SHOP = {
  "cart.js": "total = (price, count) => price;\n",
  "test.js": 'require("./cart.js");\nrequire("assert").equal(total(2, 3), 6);\n',
};
const STORIES = [
  {
    page: "README.md",
    language: "en",
    picture: "(a picture of the page)",
    allow: "Allow",
    order: "The cart total is wrong. Fix it, show me the page, and push.",
    push: "Push the fix to origin",
    answer: "The total left out the quantity. It is fixed, the test passes, and it is pushed.",
  },
  {
    page: "README.zh-CN.md",
    language: "zh",
    picture: "（页面截图）",
    allow: "允许",
    order: "购物车总价算错了，修一下，给我看看页面，然后推上去。",
    push: "把修复推送到 origin",
    answer: "总价漏乘了数量。已经修好，测试通过，也推送了。",
  },
];

const PROGRESS = /^(⚙️|⏱)/;

/** The lines, without what differs from run to run: the port, and the turn's time and cost. */
const steady = (text: string) =>
  text
    .replace(/localhost:\d+/g, "localhost")
    .replace(/\| [^|]+ \| \$[\d.]+\]/g, "]")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

test.runIf(installed("bubblewrap", "socat", "chromium"))(
  "each README shows a true conversation",
  { timeout: 240_000 },
  async () => {
    const speech = await startSpeechApi();
    onTestFinished(() => void speech.close());
    const env = {
      ...{ SPOTTER_PERMISSIONS: undefined, SPOTTER_LANGUAGE: undefined },
      ...{ SPEECH_URL: speech.url, SPEECH_API_KEY: SPEECH_KEY, SPEECH_PAUSE: "1ms" },
    };
    const w = await createWorld({ service: startFeishu, env });
    onTestFinished(() => w.close());
    const shop = makeRepository(join(w.root, "code/shop"), SHOP);
    shop.git("clone", "--bare", ".", "../origin.git");
    shop.git("remote", "add", "origin", "../origin.git");
    shop.git("config", "user.name", "Test");
    shop.git("config", "user.email", "test@localhost");
    const file_path = join(shop.path, "cart.js");
    const site = createServer((_, response) =>
      response
        .setHeader("content-type", "text/html")
        .end(`<script>${fs.readFileSync(file_path)}document.write(total(2, 3))</script>`),
    );
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void site.close());
    const preview = call("mcp__spotter__preview", { url: `localhost:${site.address().port}/cart` });

    await w.command("/language en");
    await w.command(`/project add ${shop.path}`, "shop");
    const earlier = w.turn("look", [preview]);
    (await w.button("Allow"))();
    await earlier;

    for (const story of STORIES) {
      await w.command(`/language ${story.language}`);
      w.model.when(story.order, [
        call("Read", { file_path }),
        call("Edit", { file_path, old_string: "=> price", new_string: "=> price * count" }),
        bash("node test.js && git commit -am 'Count the quantity'"),
        preview,
        bash("git push origin main", { description: story.push, dangerouslyDisableSandbox: true }),
        say(story.answer),
      ]);
      const sent = w.watch();
      speech.hears.push(story.order);
      w.chat.sendVoice(OWNER, CLIP);
      const tap = await w.button(story.allow, "git push");
      tap();
      await w.answered(story.answer);
      await w.idle();
      expect(shop.git("rev-parse", "origin/main")).toBe(shop.git("rev-parse", "main"));
      expect(shop.git("show", "origin/main:cart.js")).toContain("price * count");

      const screen = sent()
        .filter(({ text }) => !PROGRESS.test(text))
        .map((it) => (it.id === tap.message.id ? tap.message : it))
        .map(({ text, file, buttons }) =>
          [file && story.picture, text, buttons.map(({ label }) => `[${label}]`).join(" ")].join(
            "\n",
          ),
        );
      const shown = /```text\n(.*?)```/s.exec(
        fs.readFileSync(join(CHECKOUT, story.page), "utf8"),
      )[1];
      const spotters = shown.replace(/^(You|你) .*|^Spotter /gm, "");
      expect(steady(spotters)).toEqual(steady(screen.join("\n").replaceAll(w.root, "~")));
      shop.commit({ "cart.js": SHOP["cart.js"] });
    }
  },
);
