import { expect, test } from "vitest";
import { pauseBeforeStart } from "../../../../adapters/channels/discord/connection.ts";
import { discord } from "../../../../adapters/channels/discord/index.ts";
import { contentOf } from "../../../../adapters/channels/discord/layout.ts";
import { GROUP, tryChannel, USER } from "../../../support/channel-trial.ts";
import { ROLE, startDiscord } from "../../../support/discord-server.ts";

const startBot = async () => tryChannel(discord, await startDiscord());

test("a reply whose answer was lost shows once", async () => {
  const { server, send, screen } = await startBot();
  server.failNext(1, { status: "lost" });
  expect(await send({ text: "Done" })).toMatchObject({ ok: false, retry: true });
  expect(await send({ text: "Done" })).toMatchObject({ ok: true });
  expect(screen()).toBe("Done");
});

test("a mention of the bot's role is a mention of the bot", async () => {
  const { server, hear } = await startBot();
  expect((await hear(server.say(USER, `<@&${ROLE}> hi`, { group: GROUP }))).text).toBe("hi");
});

test("without a server or the content intent it connects, and the check says what to do", async () => {
  const server = await startDiscord();
  Object.assign(server.app, { flags: 0, servers: [] });
  const { channel, hear } = await tryChannel(discord, server);
  await hear(server.say(USER, "hello"));
  const [, invite, intent] = await channel.check();
  expect(invite.fix).toContain("oauth2/authorize?client_id=900&scope=bot");
  expect(intent.fix).toContain("Message Content Intent");
});

test("the menu holds the commands that Discord takes", async () => {
  const { server, channel } = await startBot();
  const names = [
    "status",
    "plugin:review",
    "周报",
    ...Array.from({ length: 120 }, (_, at) => `s-${at}`),
  ];
  await channel.setMenu(names.map((name) => ({ name, description: "long ".repeat(50) })));
  expect(server.app.commands.slice(0, 3).map(({ name }) => name)).toEqual([
    "status",
    "周报",
    "s-0",
  ]);
});

// events/gateway, "Identifying": after 1,000 in a day, the token is reset.
test("a connection that drops all day never uses up the day's starts", () => {
  const limit = { total: 1000, remaining: 1000, reset_after: 86_400_000 };
  for (;;) {
    limit.reset_after -= pauseBeforeStart({ session_start_limit: limit }) + 1000;
    if (limit.reset_after <= 0) break;
    limit.remaining -= 1;
    expect(limit.remaining).toBeGreaterThan(0);
  }
});

test("addresses stay whole, and code cannot close its fence", () => {
  const text = "a_b https://a.b/c_d\n\n````\n```\n````\n\n| a |\n|-|\n| 1 |";
  expect(contentOf({ text, footer: "2s" }, false)).toBe(
    "a\\_b https://a.b/c_d\n\n```\n``\u200b`\n```\n\n```\na\n-\n1\n```\n-# 2s",
  );
});
