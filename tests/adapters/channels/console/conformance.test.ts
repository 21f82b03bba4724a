// The far end is a page, which reaches the channel as the console's routes do.
import { mkdtempSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ConsoleChannel } from "../../../../adapters/channels/console/index.ts";
import { channelChecks } from "../../../../adapters/conformance/channel.ts";
import { USER } from "../../../support/channel-trial.ts";

const DAY = 86_400_000;
const root = mkdtempSync(join(tmpdir(), "spotter-console-"));
afterAll(() => rmSync(root, { recursive: true }));

let channel: ConsoleChannel;
async function openPage() {
  const [shown, typed, stored] = [new Map(), new Map(), new Set()];
  let fetching: Promise<unknown> | undefined;
  channel = new (class extends ConsoleChannel {
    /** The checks look at once, so the page fetches a file before its sending ends. */
    async send(...what: Parameters<ConsoleChannel["send"]>) {
      return super.send(...what).finally(() => fetching);
    }
  })(mkdtempSync(join(root, "shelf-")), DAY);

  channel.watch((update) => {
    if (update.kind === "removed") return void shown.delete(update.id);
    const { id, mine, text, footer, buttons = [], files } = update.bubble;
    if (mine) return;
    const [sent] = files;
    const file = sent && { name: sent.name, data: Buffer.from(sent.text ?? "") };
    const words = [text, footer].filter(Boolean).join("\n");
    shown.set(id, { id, chat: USER, text: words, buttons: buttons.flat(), file });
    if (sent?.reference) fetching = channel.download(sent).then((data) => (file.data = data));
  });
  const deliver = ({ id }) =>
    typed
      .get(id)
      .then((message) => channel.say(message))
      .then(
        () => stored.add(id),
        () => {}, // The page keeps the draft, for its owner to send again.
      );
  function write(text: string, file?) {
    const id = `key-${typed.size}`;
    const uploads = file ? [channel.upload(file.data)] : [];
    const attach = (reference) => ({ kind: file.kind, name: file.name, reference });
    const message = Promise.all(uploads).then((references) => ({
      ...{ key: id, text, attachments: references.map(attach) },
    }));
    typed.set(id, message);
    deliver({ id });
    return { id };
  }
  return {
    env: () => ({}),
    ready: async () => {},
    close: async () => {},
    messages: () => [...shown.values()],
    say: (_, text) => write(text),
    sendFile: (_, data, name) => write("", { kind: "file", data, name }),
    sendPhoto: (_, data, caption) => write(caption, { kind: "picture", data }),
    sendVoice: (_, data) => write("", { kind: "voice", data }),
    tap(_, { id, buttons }, label) {
      const { data } = buttons.find((it) => it.label === label);
      return channel.tap({ key: label, messageId: id, data });
    },
    redeliver: deliver,
    acknowledged: ({ id }) => stored.has(id),
  };
}

const subject = {
  plugin: { settings: {}, allowedUsers: () => ["owner"], open: async () => channel },
  startFarEnd: openPage,
  lacks: ["groups", "topics", "quotes"],
};
const SKIPS = /group|topic|quotes|reconnects|500|429|refused formatting|own check/;
// The console has no settings to be off without.
for (const { name, run } of channelChecks.filter((it) => !it.name.includes("without settings"))) {
  test(SKIPS.test(name) ? `does not apply: ${name}` : name, async () => {
    expect(await run(subject)).toBe(SKIPS.test(name) ? "skipped" : "passed");
  });
}

test("old files go when a new one comes, and no reference names a path", async () => {
  const folder = mkdtempSync(join(root, "shelf-"));
  const chat = new ConsoleChannel(folder, DAY);
  const old = await chat.upload(Buffer.from("old"));
  const [name] = readdirSync(folder);
  await expect(chat.download({ reference: name })).rejects.toThrow("no longer kept");
  utimesSync(join(folder, name), 0, 0);
  const reference = await chat.upload(Buffer.from("new"));
  await expect(chat.download({ reference: old })).rejects.toThrow("no longer kept");
  expect(String(await chat.download({ reference }))).toBe("new");
});
