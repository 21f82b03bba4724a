// What every channel must do, as checks that any test framework can run. They drive the channel's
// real code, and a stand-in for the far end plays the service and its users.
import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ChannelSubject, openTrial, type Trial, until } from "./channel-trial.ts";

export type { ChannelSubject, FarEnd } from "./channel-trial.ts";

export interface ChannelCheck {
  name: string;
  /** Rejects if the channel fails it. `skipped`: the channel or its far end lacks the ability. */
  run(subject: ChannelSubject): Promise<"passed" | "skipped">;
}

const USER = 1001;
const OTHER = 1002;
const GROUP = 5001;
const BYTES = Uint8Array.from({ length: 3000 }, (_, index) => (index * 7) % 256);

class Lacking extends Error {}

function need<T>(ability: T): asserts ability {
  if (!ability) throw new Lacking();
}

function check(name: string, body: (trial: Trial) => Promise<void>): ChannelCheck {
  return {
    name,
    async run(subject) {
      const trial = await openTrial(subject, [USER, OTHER]);
      try {
        await body(trial);
        assert.deepEqual(trial.far.violations ?? [], [], "the service refused a call");
        trial.assertNoSecret();
        return "passed";
      } catch (error) {
        if (error instanceof Lacking) return "skipped";
        throw error;
      } finally {
        await trial.close();
      }
    },
  };
}

function count(text: string, words: string): number {
  return text.split(words).length - 1;
}

const receiving = [
  check("it is off without settings, and on with them", async ({ plugin, environment }) => {
    assert.equal(plugin.isConfigured({}), false);
    assert.equal(plugin.isConfigured(environment), true);
  }),

  check("a direct message arrives with its sender, and is answered there", async (trial) => {
    need(trial.far.say);
    const text = "部署 <b> & *now* 😀";
    const message = await trial.hear(trial.far.say(USER, text));
    assert.equal(message.text, text);
    assert.equal(message.from.id, trial.plugin.allowedUsers(trial.environment)[0]);
    assert.equal(message.direct, true);
    assert.ok(Math.abs(message.sentAt - Date.now()) < 120_000, "sentAt is in milliseconds");
    assert.deepEqual(message.at, trial.channel.directChat(message.from.id));
    await trial.deliver({ text: "Done" }, message.at, message.id);
    assert.deepEqual(
      trial.far.messages().map(({ chat, text }) => [chat, text]),
      [[USER, "Done"]],
    );
  }),

  check("messages arrive in order, each with a key of its own", async ({ far, heard }) => {
    need(far.say);
    const texts = Array.from({ length: 12 }, (_, index) => `message ${index}`);
    for (const [index, text] of texts.entries()) far.say(index % 2 ? OTHER : USER, text);
    await until("all the messages", () => heard().length >= texts.length);
    assert.deepEqual(
      heard().map(({ text }) => text),
      texts,
    );
    assert.equal(new Set(heard().map(({ key }) => key)).size, texts.length);
  }),

  check("a message delivered again has the same key", async ({ far, hear, heard }) => {
    need(far.say && far.redeliver);
    const said = far.say(USER, "once");
    const { key } = await hear(said);
    await until("the acknowledgement", () => far.acknowledged?.(said) ?? true);
    far.redeliver(said);
    // A channel may also drop the repeat itself.
    await hear(far.say(USER, "next"));
    for (const it of heard()) assert.equal(it.key === key, it.text === "once");
  }),

  check("the service is told of a message only once it is stored", async (trial) => {
    const { far } = trial;
    need(far.say && far.acknowledged);
    const disk = trial.holdStorage();
    const said = far.say(USER, "slow disk");
    await until("the message", () => disk.waiting > 0);
    // A round trip gives an early acknowledgement the time to arrive.
    await trial.deliver({ text: "meanwhile" });
    assert.equal(far.acknowledged(said), false);
    disk.release();
    await until("the acknowledgement", () => far.acknowledged?.(said));
  }),

  check("a message that could not be stored is not lost", async (trial) => {
    const { far } = trial;
    need(far.say);
    const disk = trial.breakStorage();
    const said = far.say(USER, "full disk");
    await until("the first try", () => disk.refused > 0);
    await trial.deliver({ text: "meanwhile" });
    assert.notEqual(far.acknowledged?.(said), true);
    disk.mend();
    // A service that takes acknowledgements sends it again. With any other, the channel must retry.
    if (far.acknowledged) far.redeliver?.(said);
    assert.equal((await trial.hear(said)).text, "full disk");
  }),

  check("in a group, only what addresses the bot arrives", async (trial) => {
    const { far } = trial;
    need(far.say && trial.has("groups"));
    far.say(OTHER, "lunch at noon", { group: GROUP });
    const message = await trial.hear(far.say(USER, "deploy", { group: GROUP, mention: true }));
    await trial.hear(far.say(USER, "/status", { group: GROUP, mention: true }));
    assert.deepEqual(
      trial.heard().map(({ text, direct }) => [text, direct]),
      [
        ["deploy", false],
        ["/status", false],
      ],
    );
    await trial.deliver({ text: "Deployed" }, message.at, message.id);
    assert.equal(far.messages().at(-1)?.chat, GROUP);
  }),

  check("each topic is a place of its own", async ({ far, has, hear, deliver }) => {
    need(far.say && has("groups") && has("topics"));
    const first = await hear(far.say(USER, "a", { group: GROUP, topic: 7, mention: true }));
    const second = await hear(far.say(USER, "b", { group: GROUP, topic: 8, mention: true }));
    assert.notDeepEqual(first.at, second.at);
    await deliver({ text: "For the first" }, first.at, first.id);
    assert.equal(far.messages().at(-1)?.topic, 7);
  }),

  check("a reply brings the words that it quotes", async ({ far, has, hear, channel }) => {
    need(far.say && has("quotes"));
    const original = far.say(USER, "the staging database");
    const reply = await hear(far.say(USER, "drop this one", { replyTo: original }));
    const { text, quoted } = (await channel.expand?.(reply)) ?? reply;
    assert.deepEqual([text, quoted?.text], ["drop this one", "the staging database"]);
  }),

  check("files, pictures and voice can be downloaded", async ({ far, channel, hear }) => {
    need(channel.download && (far.sendFile || far.sendPhoto || far.sendVoice));
    const sent = {
      file: far.sendFile?.(USER, BYTES, "季度报表.xlsx"),
      picture: far.sendPhoto?.(USER, BYTES, "what is this"),
      voice: far.sendVoice?.(USER, BYTES),
    };
    for (const [kind, said] of Object.entries(sent)) {
      if (!said) continue;
      const heard = await hear(said);
      const { attachments, text } = (await channel.expand?.(heard)) ?? heard;
      assert.equal(attachments[0]?.kind, kind);
      const stored = JSON.parse(JSON.stringify(attachments[0]));
      assert.deepEqual(Uint8Array.from(await channel.download(stored)), BYTES);
      if (kind === "file") assert.equal(stored.name, "季度报表.xlsx");
      if (kind === "picture") assert.equal(text, "what is this");
    }
  }),

  check("it reconnects after the connection is cut", async ({ far, hear, health }) => {
    need(far.say && far.dropConnections);
    far.dropConnections();
    await far.ready();
    await hear(far.say(USER, "still there?"));
    await until("it to report that it is connected", () => health.at(-1)?.state === "connected");
  }),

  check("once stopped it receives nothing, and still sends", async (trial) => {
    await trial.channel.stop();
    trial.far.say?.(USER, "too late");
    await trial.deliver({ text: "Goodbye" });
    assert.equal(trial.screen(), "Goodbye");
    assert.deepEqual(trial.heard(), []);
  }),
];

const sending = [
  check("every word of formatted text arrives, and the footer once", async (trial) => {
    const text = [
      "# Heading\n\n**bold** and `a < b && c` and [manual](https://example.com/a?b&c)",
      "- first\n  - nested\n\n> quoted\n\n```ts\nconst x: Array<T> = [];\n```",
      "| name | 状态 |\n|---|---|\n| api | 正常 😀 |\n\n![chart](./out/chart.png)",
    ].join("\n\n");
    await trial.deliver({ text, footer: "[opus | 2s]" });
    const words = "Heading bold manual first nested quoted api 正常 😀 chart".split(" ");
    for (const word of [...words, "a < b && c", "const x: Array<T> = [];"]) {
      assert.ok(trial.screen().includes(word), `"${word}" is missing from: ${trial.screen()}`);
    }
    assert.equal(count(trial.screen(), "[opus | 2s]"), 1);
  }),

  check("a long answer arrives whole and in order", async (trial) => {
    const lines = Array.from({ length: 400 }, (_, index) => `line ${index}; 中文的内容 😀 ends`);
    const text = `${lines.slice(0, 200).join("\n\n")}\n\n\`\`\`\n${lines.slice(200).join("\n")}\n\`\`\``;
    const message = { text, footer: "[the end]" };
    assert.deepEqual(await trial.channel.split(message), await trial.channel.split(message));
    await trial.deliver(message);
    assert.deepEqual(trial.screen().match(/line \d+; 中文的内容 😀 ends/g), lines);
    assert.equal(count(trial.screen(), "[the end]"), 1);
    assert.ok(trial.screen().endsWith("[the end]"));
  }),

  check("a tap comes back with its button's data", async (trial) => {
    const { far } = trial;
    need(trial.channel.buttons && far.tap);
    const data = "d".repeat(64);
    const buttons = [[{ label: "Allow", data }], [{ label: "Deny", data: "no" }]];
    const [id] = await trial.deliver({ text: "Run it?", buttons });
    const shown = far.messages().at(-1);
    assert.ok(shown);
    far.tap(USER, shown, "Allow");
    far.tap(USER, shown, "Deny");
    const taps = () => trial.stored.filter((it) => it.kind === "tap");
    await until("both taps", () => taps().length === 2);
    const user = trial.plugin.allowedUsers(trial.environment)[0];
    assert.deepEqual(
      taps().map((tap) => [tap.data, tap.messageId, tap.from.id, tap.at.chat]),
      [data, "no"].map((it) => [it, id, user, trial.home.chat]),
    );
    assert.notEqual(taps()[0]?.key, taps()[1]?.key);
  }),

  check("an edit replaces words and buttons, and may change nothing", async (trial) => {
    const { channel, home } = trial;
    need(channel.edit);
    const buttons = channel.buttons ? [[{ label: "Stop", data: "stop" }]] : undefined;
    const [id = ""] = await trial.deliver({ text: "Working", buttons });
    for (const _ of ["changes it", "changes nothing"]) {
      assert.deepEqual(await channel.edit(home, id, { text: "Finished" }), { ok: true, id });
    }
    assert.equal(trial.screen(), "Finished");
    assert.deepEqual(trial.far.messages()[0]?.buttons ?? [], []);
  }),

  check("a removed message is gone", async ({ channel, deliver, home, screen }) => {
    need(channel.remove);
    const [id = ""] = await deliver({ text: "Working" });
    await channel.remove(home, id);
    await channel.remove(home, id);
    assert.equal(screen(), "");
  }),

  check("a file goes out under its real name, with its caption", async (trial) => {
    need(trial.channel.uploadBytes > 0);
    const folder = await mkdtemp(join(tmpdir(), "spotter-conformance-"));
    const file = { name: "周报（终稿）.md", kind: "file", path: join(folder, "stored") } as const;
    try {
      await writeFile(file.path, BYTES);
      await trial.deliver({ text: "This week", file });
    } finally {
      await rm(folder, { recursive: true });
    }
    await trial.deliver({ text: "", file: { name: "answer.md", kind: "file", text: "很长" } });
    const files = trial.far.messages().flatMap((message) => message.file ?? []);
    assert.deepEqual(
      files.map(({ name, data }) => [name, Buffer.from(data)]),
      [
        [file.name, Buffer.from(BYTES)],
        ["answer.md", Buffer.from("很长")],
      ],
    );
    assert.equal(count(trial.screen(), "This week"), 1);
    const gone = await trial.channel.send(trial.home, { text: "", file }, { key: "gone" });
    assert.ok(!gone.ok && !gone.retry, "a file that no longer exists is a failure for good");
  }),

  ...[500, 429].map((status) =>
    check(`a ${status} is a failure worth retrying`, async (trial) => {
      need(trial.far.failNext);
      trial.far.failNext(1, { status, retryAfter: 1 });
      const sent = await trial.channel.send(trial.home, { text: "Hello" }, { key: "only" });
      assert.ok(!sent.ok && sent.retry && sent.reason, JSON.stringify(sent));
      if (status === 429) assert.ok(sent.waitMs, "it says how long to wait");
      trial.said.push(sent.reason);
      assert.equal(trial.screen(), "");
    }),
  ),

  check("refused formatting still arrives as words", async ({ far, deliver, screen }) => {
    need(far.failNext);
    far.failNext(1, { status: 400 });
    await deliver({ text: "**Backup** done" });
    assert.equal(count(screen(), "Backup done"), 1);
  }),

  check("its own check passes, and does not disturb the connection", async (trial) => {
    const second = await trial.plugin.open(trial.environment, trial.log);
    need(second.check);
    const results = await second.check();
    trial.said.push(JSON.stringify(results));
    assert.ok(results.length > 0);
    assert.deepEqual(
      results.filter(({ state }) => state === "failed"),
      [],
    );
    if (trial.far.say) await trial.hear(trial.far.say(USER, "still there?"));
    assert.ok(trial.health.every(({ state }) => state.startsWith("connect")));
  }),
];

export const channelChecks: readonly ChannelCheck[] = [...receiving, ...sending];
