// What Slack and Discord have in common: a history to catch up from, and text that pings nobody.
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCursor } from "../../../adapters/channels/catch-up.ts";
import { discord } from "../../../adapters/channels/discord/index.ts";
import { slack } from "../../../adapters/channels/slack/index.ts";
import { loadEnvironment, writeSettings } from "../../../adapters/host/home/index.ts";
import { createContext } from "../../../cli/context.ts";
import { Connector } from "../../../cli/setup/channels.ts";
import { unattended } from "../../../cli/setup/dialog.ts";
import { wordsFor } from "../../../cli/setup/wording.ts";
import { GROUP, tryChannel, USER } from "../../support/channel-trial.ts";
import { startDiscord } from "../../support/discord-server.ts";
import { startProxy } from "../../support/proxy-server.ts";
import { scratchHome } from "../../support/scratch-home.ts";
import { startSlack } from "../../support/slack-server.ts";
import { bash, createWorld, OWNER, say, script } from "../../support/world.ts";

/** Stops the channel, and gives the function that starts another with what it remembered. */
async function goDown({ channel, plugin, environment, log, remembered, server }) {
  await channel.stop();
  server.dropConnections();
  return async () => {
    const stored = [];
    const next = await plugin.open(environment, log);
    next.start({ remembered, report() {}, receive: async (it) => ({ toast: stored.push(it) }) });
    onTestFinished(() => next.stop());
    await server.ready();
    server.say(USER, "live");
    await expect.poll(() => stored.at(-1)?.text, { timeout: 20_000 }).toBe("live");
    return stored.slice(0, -1);
  };
}

test("what is written in a chat just after it was read comes with the next catch-up", async () => {
  const chats = [[], []];
  let now = 10n;
  const history = {
    positionAt: () => now,
    timeOf: Number,
    async read({ found }) {
      for (const chat of chats) {
        for (const position of chat) found({ position, incoming: { key: String(position) } });
        if (now === 10n) for (const each of chats) each.push(++now);
      }
    },
  };
  const stored = new Set();
  const line = { signal: new AbortController().signal, store: async ({ key }) => stored.add(key) };
  const cursor = createCursor({ remembered: new Map([["cursor", "5"]]) }, history, console);
  cursor.catchUp(line);
  cursor.catchUp(line);
  await cursor.take(line, {});
  expect([...stored]).toEqual(["12", "11"]);
});

test("what was written in Discord threads that were archived meanwhile arrives", async () => {
  const bot = await tryChannel(discord, await startDiscord());
  const { server } = bot;
  await bot.hear(server.say(USER, "before", { group: GROUP, mention: true }));
  const comeBack = await goDown(bot);
  for (const topic of [5, 6, 7, 8]) {
    server.say(USER, `in ${topic}`, { group: GROUP, mention: true, topic });
    server.archive(topic, topic > 6);
  }
  expect((await comeBack()).map(({ text, at }) => [text, at.thread])).toEqual(
    ["5", "6", "7", "8"].map((it) => [`in ${it}`, it]),
  );
});

test.each([
  [1500, true, ["message"]],
  [6000, true, ["gap"]],
  [6000, false, []],
])(
  "a Slack thread %i messages back, after an outage (%s), gives %j",
  async (back, isLong, kinds) => {
    const bot = await tryChannel(slack, await startSlack());
    const { server } = bot;
    const root = server.say(USER, "lunch?", { group: GROUP });
    server.fill(GROUP, back);
    await bot.hear(server.say(USER, "before"));
    const comeBack = await goDown(bot);
    if (isLong) {
      bot.remembered.set("connected until", Date.now() - 3_600_000);
      server.say(USER, "and now?", { group: GROUP, mention: true, replyTo: root });
    }
    expect((await comeBack()).map(({ kind }) => kind)).toEqual(kinds);
  },
);

describe.each([
  ["Slack", slack, startSlack],
  ["Discord", discord, startDiscord],
])("%s", (name, plugin, start) => {
  test("what was written during downtime arrives once, in order, before anything new", async () => {
    const bot = await tryChannel(plugin, await start());
    const { server } = bot;
    const root = server.say(USER, "lunch?", { group: GROUP });
    await bot.hear(server.say(USER, "before"));
    const comeBack = await goDown(bot);
    server.say(USER, "first");
    server.say(USER, "second", { group: GROUP, mention: true });
    for (let count = 0; count < 120; count++) server.say(USER, "small talk", { group: GROUP });
    const thread = name === "Slack" ? { replyTo: root } : { topic: 7 };
    server.say(USER, "third", { group: GROUP, mention: true, ...thread });
    server.say(USER, "!stop");
    const missed = await comeBack();
    expect(missed.map(({ text, direct, at }) => [text, direct, Boolean(at.thread)])).toEqual([
      ["first", true, false],
      ["second", false, false],
      ["third", false, true],
      ["/stop", true, false],
    ]);
  });

  test("history that cannot be read is told as a gap, and new messages still arrive", async () => {
    const bot = await tryChannel(plugin, await start());
    await bot.hear(bot.server.say(USER, "before"));
    const comeBack = await goDown(bot);
    Object.assign(bot.server.app, { historyError: "missing_scope", isHistoryDown: true });
    expect(await comeBack()).toMatchObject([{ kind: "gap", at: bot.home }]);
  });

  test("a command from the app's menu and an edit arrive; a preview is no edit", async () => {
    const { server, heard, hear } = await tryChannel(plugin, await start());
    server.command(USER, "model opus");
    await expect.poll(() => heard()[0]).toMatchObject({ text: "/model opus", direct: true });
    const said = server.say(USER, "deploy");
    const { key } = await hear(said);
    server.edit(USER, said, "deploy", "deploy");
    server.edit(USER, said, "deploy", "deploy staging");
    await expect
      .poll(() => heard()[2])
      .toMatchObject({ key, text: "deploy staging", edited: true });
  });

  // The server counts a message that could ping, or that is over a limit, as a violation.
  test("mentions stay words, and many long buttons all arrive", async () => {
    const { deliver, screen, server } = await tryChannel(plugin, await start());
    const text = "@everyone @here <!channel> <@U00001002> <@1002> <@&5>";
    const buttons = Array.from({ length: 60 }, (_, at) => [
      { label: "长".repeat(90), data: `${at}` },
    ]);
    await deliver({ text, buttons });
    expect(screen()).toContain(text);
    expect(server.messages().flatMap((it) => it.buttons)).toHaveLength(60);
  });

  test("any Markdown is cut into parts that the service takes", async () => {
    const { contentOf, split } = await import(
      `../../../adapters/channels/${plugin.name}/layout.ts`
    );
    const pieces = [
      "**a**",
      "`b`",
      "\n\n",
      "\n- ",
      "\n> ",
      "\n```\n",
      "\n|a|b|\n|-|-|\n|",
      "[c](https://d.e)",
      "<&*_",
      "中文😀".repeat(90),
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { minLength: 100, maxLength: 300 });
    fc.assert(
      fc.property(texts, (some) => {
        const contents = split({ text: some.join(""), footer: "[2s]" }).map((it) =>
          contentOf(it, false),
        );
        for (const it of contents) {
          if (name === "Discord") expect(it.length).toBeLessThanOrEqual(2000);
          else expect(JSON.stringify(it.blocks).length).toBeLessThan(13_000);
        }
        const count = (text) => text.split("😀").length;
        expect(count(JSON.stringify(contents.map((it) => it.blocks ?? it)))).toBe(
          count(some.join("")),
        );
      }),
      { seed: 20, numRuns: 10 },
    );
  });

  test("calls and the socket both go through the proxy", async () => {
    const proxy = await startProxy();
    const env = { [`${name.toUpperCase()}_PROXY`]: proxy.url };
    const { server, hear } = await tryChannel(plugin, await start(), { env });
    await hear(server.say(USER, "hello"));
    const paths = name === "Slack" ? ["/api/auth.test", "/link"] : ["/api/v10/gateway/bot", "/"];
    expect(proxy.tunnelled).toEqual(expect.arrayContaining(paths));
  });

  test("a refused token is named, in Chinese too, and replies are kept", async () => {
    const setting = `${name.toUpperCase()}_BOT_TOKEN`;
    const env = { [setting]: name === "Slack" ? "xoxb-wrong" : "a.wrong.one" };
    const { state, channel, send } = await tryChannel(plugin, await start(), { env, wait: false });
    await expect
      .poll(state)
      .toMatchObject({ state: "refused", reason: expect.stringContaining(setting) });
    expect((await channel.check({ language: "zh" }))[0].detail).toContain("拒绝了");
    expect(await send({ text: "Hello" })).toMatchObject({ ok: false, retry: true });
  });

  test("setup says where the tokens come from, checks them and saves them", async () => {
    const [{ home, env }, server] = [scratchHome(), await start()];
    onTestFinished(() => server.close());
    const settings = server.env([]);
    const root = `${name.toUpperCase()}_API_ROOT`;
    writeSettings(home, { [root]: settings[root] });
    const printed = [];
    const context = { ...createContext(env), print: (line) => printed.push(line) };
    const choices = [plugin.name, "back", "none"];
    const dialog = {
      ...unattended(context, 60),
      choose: async () => choices.shift(),
      ask: async (question) => settings[question.split(":")[0]],
    };
    await new Connector(context, dialog, wordsFor({})).run({});
    expect(printed.join("\n")).toMatch(/(manifest_json=|developers\/applications).*Signed in as/s);
    expect(plugin.isConfigured(loadEnvironment(home, {}).fromFiles)).toBe(true);
  });

  test("through the gateway, a tap approves a command, which runs once", async () => {
    const world = await createWorld({ service: start, env: { SPOTTER_PERMISSIONS: "ask" } });
    onTestFinished(world.close);
    await world.chat.ready();
    world.chat.say(OWNER, `deploy ${script(bash("echo once >> deployed.txt"), say("Deployed."))}`);
    const allow = await world.button("Allow");
    allow();
    allow();
    await world.sees("Deployed.");
    expect(world.read("deployed.txt")).toBe("once\n");
    world.chat.command(OWNER, "help all");
    await world.sees("/status");
    if (name === "Slack") await world.sees("write !help for /help");
    expect(world.chat.violations).toEqual([]);
  });
});
