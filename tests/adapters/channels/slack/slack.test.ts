import { expect, test } from "vitest";
import { slack } from "../../../../adapters/channels/slack/index.ts";
import { GROUP, tryChannel, USER } from "../../../support/channel-trial.ts";
import { BOT, startSlack } from "../../../support/slack-server.ts";

const startBot = async (options = {}) => tryChannel(slack, await startSlack(), options);

// docs.slack.dev/messaging/formatting-message-text
test("Slack's markup is read as it was typed", async () => {
  const { server, hear } = await startBot();
  const raw = `<@${BOT}> fix <http://setup.py|setup.py> in <#C1|dev>, see <https://a.b/?c&amp;d|this> &amp;lt;`;
  const { text } = await hear(server.sayRaw(USER, raw));
  expect(text).toBe("fix setup.py in #dev, see [this](https://a.b/?c&d) &lt;");
});

test("a thread under the bot's message needs no mention, and quotes it only at first", async () => {
  const { server, hear, deliver, channel } = await startBot();
  const { at } = await hear(server.say(USER, "hi", { group: GROUP, mention: true }));
  const [id] = await deliver({ text: "Ship it?" }, at);
  const reply = (text) => hear(server.say(USER, text, { group: GROUP, replyTo: { id } }));
  expect(await channel.expand(await reply("why?"))).toMatchObject({
    at: { thread: id },
    from: { name: `User ${USER}` },
    quoted: { id, text: "Ship it?" },
  });
  expect((await reply("yes")).quoted).toBeUndefined();
});

test("the token is not sent to the address of an external file", async () => {
  const [{ server, hear, channel }, other] = await Promise.all([startBot(), startBot()]);
  const url_private_download = `${other.environment.SLACK_API_ROOT}/auth.test`;
  const said = server.share(USER, new Uint8Array(1), "", { url_private_download });
  const { attachments } = await hear(said);
  await expect(channel.download(attachments[0])).rejects.toThrow("does not hold this file");
});

test("what is said of a tap reaches the one who tapped", async () => {
  const { server, deliver } = await startBot();
  await deliver({ text: "Run it?", buttons: [[{ label: "Allow", data: "yes" }]] });
  server.tap(USER, server.messages()[0], "Allow");
  await expect.poll(() => server.ephemeral).toEqual(["Noted"]);
});

test("the check names a missing scope and a wrong app token", async () => {
  const { server, channel } = await startBot();
  server.app.scopes = server.app.scopes.filter((it) => it !== "files:read");
  expect((await channel.check())[1].detail).toBe("The Slack app lacks these scopes: files:read.");
  const wrong = await startBot({ env: { SLACK_APP_TOKEN: "xapp-wrong" }, wait: false });
  expect((await wrong.channel.check())[0].detail).toContain("SLACK_APP_TOKEN (invalid_auth)");
  await expect.poll(() => wrong.state().reason).toContain("SLACK_APP_TOKEN");
});
