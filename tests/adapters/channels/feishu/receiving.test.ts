import { describe, expect, onTestFinished, test, vi } from "vitest";
import { DIRECT, OWNER, PNG, setUp } from "./bot.ts";

describe("what arrives", () => {
  test("a direct chat has one address: first write, message and tap, also after a restart", async () => {
    const bot = await setUp();
    expect(bot.channel.directChat("ou_101")).toEqual(DIRECT);
    await bot.start();
    await bot.send({ text: "Run it?", buttons: [[{ label: "Allow", data: "q1:allow" }]] });
    await bot.stop();
    await bot.start();
    const tap = bot.server.tap(OWNER, bot.server.messages()[0], "Allow");
    await expect.poll(() => tap.toast).toBe("Allowed");
    expect(bot.received[0]).toMatchObject({ at: DIRECT, data: "q1:allow", messageId: tap.id });
    expect((await bot.hears(bot.server.say(OWNER, "hi"))).at).toEqual(DIRECT);
  });

  test("@_all and other group talk start nothing; a mention does, without the mention", async () => {
    const bot = await setUp();
    await bot.start();
    const ignored = bot.server.say(OWNER, "@_all lunch at noon", { group: 7 });
    await bot.hears(bot.server.say(OWNER, "/status", { group: 7, mention: true }));
    expect(bot.texts()).toEqual(["/status"]);
    await expect.poll(() => bot.server.acknowledged(ignored)).toBe(true);
  });

  test("a thread is one place, and what is sent there lands in it", async () => {
    const bot = await setUp();
    await bot.start();
    const where = { group: 7, topic: 3, mention: true };
    const first = await bot.hears(bot.server.say(OWNER, "one", where));
    const second = await bot.hears(bot.server.say(OWNER, "two", where));
    expect(second.at).toEqual(first.at);
    expect(second.quoted).toBeUndefined();
    await bot.send({ text: "done" }, { to: second.at });
    expect(bot.server.messages()).toMatchObject([{ chat: 7, topic: 3 }]);
  });

  test("a reply with a root and no thread id stays in a known thread (larksuite/openclaw-lark)", async () => {
    const bot = await setUp();
    await bot.start();
    const group = { group: 7, mention: true };
    const topic = await bot.hears(bot.server.say(OWNER, "one", { ...group, topic: 3 }));
    const plain = await bot.hears(bot.server.say(OWNER, "two", group));
    const replyTo = (replyTo) =>
      bot.hears(
        bot.server.post(
          OWNER,
          "text",
          { text: "more" },
          { ...group, replyTo },
          { thread_id: undefined },
        ),
      );
    expect([(await replyTo(topic)).at, (await replyTo(plain)).at]).toEqual([topic.at, plain.at]);
  });

  test("a mention by the app's id addresses the bot (larksuite/openclaw-lark)", async () => {
    const bot = await setUp();
    await bot.start();
    const mentions = [{ key: "@_user_1", id: bot.server.env([]).FEISHU_APP_ID, name: "Spotter" }];
    const said = bot.server.post(
      OWNER,
      "text",
      { text: "@_user_1 /status" },
      { group: 7 },
      { mentions },
    );
    expect((await bot.hears(said)).text).toBe("/status");
  });

  test("a file sent with words brings both (larksuite/cli#2515)", async () => {
    const bot = await setUp();
    await bot.start();
    const message = await bot.hears(bot.server.sendFile(OWNER, PNG, "stock.csv", "sum up"));
    expect(message).toMatchObject({ text: "sum up", attachments: [{ name: "stock.csv" }] });
    expect(await bot.channel.download(message.attachments[0])).toEqual(PNG);
  });

  test("a forward whose cards Feishu fails on is fetched without them (deepcoldy/botmux)", async () => {
    const bot = await setUp();
    await bot.start();
    const message = await bot.hears(bot.server.forward(OWNER, [[5, "it is down"]]));
    bot.server.refuse("get", 2200, "Internal Error");
    expect((await bot.channel.expand(message)).forwarded).toBe("Person 1: it is down");
    bot.server.refuse("get", 230027, "Lack of necessary permissions");
    expect((await bot.channel.expand(message)).unreadable).toMatchObject([
      { en: "forwarded messages" },
    ]);
  });

  test("a post with words, a link, code and a picture is one message", async () => {
    const bot = await setUp();
    await bot.start();
    const code = `${"x = 1\n".repeat(1000)}\`\`\``;
    const content = [
      [
        { tag: "text", text: "fix this, see " },
        { tag: "a", text: "CI", href: "https://ci.test/1" },
      ],
      [{ tag: "code_block", language: "PYTHON", text: code }],
      [{ tag: "img", image_key: "img_1" }],
    ];
    const message = await bot.hears(bot.server.post(OWNER, "post", { title: "Bug", content }));
    const fence = "````";
    expect(message.text).toBe(
      `Bug\nfix this, see [CI](https://ci.test/1)\n\n${fence}python\n${code}\n${fence}`,
    );
    expect(message.attachments).toMatchObject([{ kind: "picture" }]);
  });

  test("messages forwarded as one all arrive, as someone else's words", async () => {
    const bot = await setUp();
    await bot.start();
    const said = bot.server.forward(OWNER, [
      [5, "/clear"],
      [6, "it is down"],
      [5, PNG],
    ]);
    const message = await bot.hears(said);
    expect(bot.callsOf("get")).toEqual([]);
    const { text, forwarded, attachments } = await bot.channel.expand(message);
    expect([text, forwarded]).toEqual([
      "",
      "Person 1: /clear\nPerson 2: it is down\nPerson 1: [picture]",
    ]);
    expect(await bot.channel.download(attachments[0])).toEqual(PNG);
  });

  test("a quoted card arrives as its words, and a recalled one has none", async () => {
    const bot = await setUp();
    await bot.start();
    const card = await bot.send({ text: "a <b> failed" });
    const reply = await bot.hears(bot.server.say(OWNER, "why?", { replyTo: card }));
    expect((await bot.channel.expand(reply)).quoted.text).toBe("a <b> failed");
    bot.server.recall(card);
    expect((await bot.channel.expand(reply)).quoted.text).toBe("");
  });

  test("a person's name is looked up once; without the scope their id serves", async () => {
    const bot = await setUp();
    await bot.start();
    const nameOf = async (user) =>
      (await bot.channel.expand(await bot.hears(bot.server.say(user, "hi")))).from.name;
    expect([await nameOf(5), await nameOf(5)]).toEqual(["ou_5", "ou_5"]);
    bot.server.app.scopes.add("contact:user.base:readonly");
    expect([await nameOf(6), await nameOf(6)]).toEqual(["User 6", "User 6"]);
    expect(bot.callsOf("user")).toHaveLength(2);
  });

  test("a file keeps its name and waits for its words; one too large says so", async () => {
    const bot = await setUp();
    await bot.start();
    const message = await bot.hears(bot.server.sendFile(OWNER, PNG, "季度报表.xlsx"));
    expect(message).toMatchObject({ expectsMore: true, attachments: [{ name: "季度报表.xlsx" }] });
    expect(await bot.channel.download(message.attachments[0])).toEqual(PNG);
    bot.server.refuse("download", 234037, "Downloaded file size exceeds limit.");
    await expect(bot.channel.download(message.attachments[0])).rejects.toThrow("100 MB");
  });

  test("a message that could not be stored is not acknowledged, and comes by the history", async () => {
    const bot = await setUp();
    bot.server.stopRedelivering();
    await bot.start();
    bot.disk.isFull = true;
    const said = bot.server.say(OWNER, "keep me");
    await expect.poll(() => JSON.stringify(bot.logged)).toContain("ENOSPC");
    bot.disk.isFull = false;
    bot.server.say(OWNER, "later");
    await bot.hears(said);
    expect(bot.server.acknowledged(said)).toBe(false);
  });
});

describe("after an outage", () => {
  async function afterOutage(during) {
    const bot = await setUp();
    await bot.start();
    await bot.hears(bot.server.say(OWNER, "before"));
    await bot.hears(bot.server.say(OWNER, "before", { group: 7, topic: 3, mention: true }));
    await bot.stop();
    bot.received.length = 0;
    bot.server.stopRedelivering();
    during(bot.server);
    return bot;
  }

  test("a crowd of strangers does not push the owner's chat out of the catch-up", async () => {
    const bot = await setUp();
    await bot.start();
    await bot.hears(bot.server.say(OWNER, "before"));
    const knocks = Array.from({ length: 21 }, (_, index) => bot.server.say(700 + index, "knock"));
    await Promise.all(knocks.map(bot.hears));
    await bot.stop();
    bot.server.stopRedelivering();
    const missed = bot.server.say(OWNER, "missed");
    await bot.start();
    expect(await bot.hears(missed)).toMatchObject({ text: "missed" });
  });

  test("what Feishu no longer delivers is fetched, in order, before what is newer", async () => {
    const missed = Array.from({ length: 60 }, (_, index) => `missed ${index}`);
    const bot = await afterOutage((server) => {
      for (const text of missed) server.say(OWNER, text);
      server.recall(server.say(OWNER, "never mind"));
    });
    const release = bot.server.hold("list");
    await bot.start();
    const live = bot.server.say(OWNER, "live");
    await bot.send({ text: "A round trip, so that the event is there by now." });
    expect(bot.texts()).toEqual([]);
    release();
    await bot.hears(live);
    expect(bot.texts()).toEqual([...missed, "live"]);
    expect(bot.gaps()).toEqual([]);
  });

  test("mentions in a group and its threads are fetched; other talk is not", async () => {
    const bot = await afterOutage((server) => {
      server.say(OWNER, "in the thread", { group: 7, topic: 3, mention: true });
      server.say(OWNER, "chatter", { group: 7 });
      server.say(OWNER, "in the group", { group: 7, mention: true });
    });
    await bot.start();
    await expect.poll(bot.texts).toEqual(["in the thread", "in the group"]);
    expect(bot.received.map(({ at }) => Boolean(at.thread))).toEqual([true, false]);
  });

  const HOUR = 3_600_000;
  function passHours(hours) {
    const now = Date.now() + hours * HOUR;
    vi.useFakeTimers({ now, toFake: ["Date"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
  }

  test("a thread that has been idle for a month is still read", async () => {
    const bot = await afterOutage(() => passHours(30 * 24));
    bot.server.say(OWNER, "at last", { group: 7, topic: 3, mention: true });
    await bot.start();
    await expect.poll(bot.texts).toEqual(["at last"]);
    expect(bot.gaps()).toEqual([]);
  });

  test("with more chats than are read, a long absence is reported once, and a short one is not", async () => {
    const bot = await setUp();
    await bot.start();
    for (let group = 1; group <= 21; group += 1)
      await bot.hears(bot.server.say(OWNER, "hi", { group, mention: true }));
    for (const [hours, gaps] of [
      [5, 0],
      [5, 0],
      [8, 1],
      [8, 1],
    ]) {
      await bot.stop();
      passHours(hours);
      await bot.start();
      expect(bot.gaps()).toHaveLength(gaps);
    }
    const [{ since, until, reason }] = bot.gaps();
    expect(Math.round((until - since) / HOUR)).toBe(8);
    expect(reason).toContain("20 chats");
  });

  test("a history that fails at first is tried again, though newer messages came", async () => {
    const bot = await afterOutage((server) => server.say(OWNER, "missed"));
    bot.server.refuse("list", 2200, "Internal Error", 3);
    await bot.start();
    bot.server.say(OWNER, "live");
    await expect.poll(() => bot.texts().sort()).toEqual(["live", "missed"]);
  });

  test("more than can be fetched is reported as a gap", async () => {
    const bot = await afterOutage((server) => {
      for (let count = 0; count < 1001; count += 1) server.say(5, "chatter", { group: 7 });
    });
    await bot.start();
    await expect.poll(bot.gaps).toMatchObject([{ at: { chat: "oc_group7" } }]);
  });

  test("a group whose history is withheld is reported once, not at every start", async () => {
    const bot = await afterOutage((server) => server.app.scopes.delete("im:message.group_msg"));
    for (const round of ["first", "second"]) {
      await bot.start();
      await bot.hears(bot.server.say(OWNER, round, { group: 7, mention: true }));
      await bot.stop();
    }
    expect(bot.gaps()).toMatchObject([{ reason: expect.stringContaining("im:message.group_msg") }]);
  });

  test("thirty messages cost two ledger entries and no API call", async () => {
    const bot = await setUp();
    await bot.start();
    for (let count = 0; count < 30; count += 1) bot.server.say(OWNER, "hi");
    await expect.poll(() => bot.received.length).toBe(30);
    expect(bot.written).toHaveLength(2);
    expect(bot.server.calls.map(({ method }) => method)).toEqual(["endpoint"]);
  });
});

describe("the connection", () => {
  test("one that falls silent is replaced, and what it missed arrives", async () => {
    const bot = await setUp({ pingSeconds: 1 });
    await bot.start();
    await bot.hears(bot.server.say(OWNER, "before"));
    bot.server.stopRedelivering();
    bot.server.silenceConnection();
    await bot.hears(bot.server.say(OWNER, "anyone there?"));
    expect(bot.health.map(({ state }) => state)).toContain("offline");
  });

  test("system busy does not end it", async () => {
    const bot = await setUp();
    bot.server.refuse("endpoint", 1, "system busy", 2);
    await bot.start();
    expect(bot.health.map(({ state }) => state)).toEqual([
      "connecting",
      "offline",
      "offline",
      "connected",
    ]);
  });

  test("a refused secret is named with its fix, and it connects once that is mended", async () => {
    const bot = await setUp();
    const { secret } = bot.server.app;
    bot.server.app.secret = "reset";
    await bot.start({ wait: false });
    const refused = {
      state: "refused",
      reason: expect.stringContaining("FEISHU_APP_SECRET"),
      reasonZh: expect.stringContaining("重新复制"),
    };
    await expect.poll(() => bot.health.at(-1)).toEqual(refused);
    expect(await bot.send({ text: "hi" })).toEqual({
      ok: false,
      retry: true,
      reason: refused.reason,
      reasonZh: refused.reasonZh,
    });
    bot.server.app.secret = secret;
    await bot.hears(bot.server.say(OWNER, "hi"));
  });
});
