// A channel with a bug: some texts kill the gateway while it holds them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CHECKOUT, createWorld } from "../support/world.ts";

const PLUGIN = `
import folder from ${JSON.stringify(join(CHECKOUT, "examples/folder-channel.mjs"))};
const dieIf = (isFatal) => isFatal && process.kill(process.pid, "SIGKILL");
export default (tools) => {
  const [plugin] = folder(tools).channels;
  const open = async (environment) => ({
    ...(await plugin.open(environment)),
    expand: async (message) => (dieIf(message.text.includes("unreadable")), message),
    split: (message) => (dieIf(/(?<!\\\\)\\*\\*bold|poison/.test(message.text)), [message]),
  });
  return { channels: [{ ...plugin, open }] };
};`;

async function fragileWorld() {
  const profiles = { echo: { agent: "command", command: "cat answer.txt" } };
  const world = await createWorld({ start: false, rules: { profiles } });
  onTestFinished(() => world.close());
  const folder = join(world.root, "chat");
  writeFileSync(join(world.root, "fragile.mjs"), PLUGIN);
  mkdirSync(join(folder, "in"), { recursive: true });
  Object.assign(world.env, {
    SPOTTER_PLUGINS: join(world.root, "fragile.mjs"),
    CHAT_FOLDER: folder,
  });
  await world.start();
  let count = 0;
  const say = (text) => writeFileSync(join(folder, "in", `${count++}.txt`), text);
  const out = () =>
    readdirSync(join(folder, "out")).map((it) => readFileSync(join(folder, "out", it), "utf8"));
  const shows = (text) => world.until(text, () => out().some((it) => it.includes(text)));
  say("/agent echo");
  await shows("from now on");
  return { world, say, shows, out };
}

test("a message and an answer that kill the gateway get through as plain text", async () => {
  const { world, say, shows } = await fragileWorld();
  world.write("answer.txt", "**bold** words");
  say("something unreadable");
  await shows("only its plain text");
  await shows(String.raw`\*\*bold\*\* words`);
});

test("an answer that kills it as plain text too is set aside, and the chat goes on", async () => {
  const { world, say, shows, out } = await fragileWorld();
  world.write("answer.txt", "poison");
  say("hello");
  await world.until("the notice", () =>
    [...out(), ...world.shown().map(({ text }) => text)].some((it) => it.includes("was set aside")),
  );
  say("/status");
  await shows("Undelivered messages: 1");
  expect(out().join()).not.toContain("poison");
});
