import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { wavOf } from "../../../../adapters/speech/audio/wav.ts";
import { fence } from "../../../../core/ports/wording.ts";
import { startFeishu } from "../../../support/feishu-server.ts";
import { installed } from "../../../support/programs.ts";
import { CLIP, ffmpeg, SPEECH_KEY, startSpeechApi } from "../../../support/speech.ts";
import {
  bash,
  createWorld,
  gate,
  OWNER,
  say,
  script,
  type World,
  word,
} from "../../../support/world.ts";

describe("with a speech endpoint, on Telegram", () => {
  let world: World;
  let api: Awaited<ReturnType<typeof startSpeechApi>>;
  beforeAll(async () => {
    api = await startSpeechApi();
    const env = { SPEECH_URL: api.url, SPEECH_API_KEY: SPEECH_KEY, SPEECH_PAUSE: "300ms" };
    world = await createWorld({ env });
  });
  afterAll(() => Promise.all([world.close(), api.close()]));

  afterEach(() => world.idle());

  function speak(...clips: string[]) {
    api.hears.push(...clips);
    for (const _ of clips) world.chat.sendVoice(OWNER, CLIP);
  }
  const requestWith = (text: string) => world.model.requests.find((it) => it.text.includes(text));
  const runCount = async () => (await world.request("runs.list")).length;

  test("clips in quick succession are shown and make one turn, marked as spoken, with names", async () => {
    const [answer, before, heard] = [word(), await runCount(), api.heard.length];
    speak("重启 *shop*", `and then ${script(say(answer))}`);
    await world.answered(answer);
    await world.sees("🎤 重启 *shop*");
    expect(requestWith("重启")?.text).toMatch(/重启 \*shop\*.*was spoken.*and then.*self-evolve/s);
    expect(api.heard[heard].prompt).toContain("self-evolve");
    expect(await runCount()).toBe(before + 1);
  });

  test("silence starts no run, 进度 is /status, and a recognised slash is no command", async () => {
    const before = await runCount();
    world.chat.sendVoice(OWNER, wavOf(new Float32Array(16_000)));
    await world.sees("I heard no words");
    const sent = world.watch();
    speak("进度。");
    await world.until("the status", () => sent().length > 1);
    expect(await runCount()).toBe(before);
    const answer = word();
    speak(`/mode ask ${script(say(answer))}`);
    await world.answered(answer);
  });

  test("a forwarded voice message is quoted, and is never a command", async () => {
    const earlier = word();
    await world.turn(earlier);
    api.hears.push("新对话");
    const forward_origin = { type: "hidden_user", sender_user_name: "Wei", date: 1 };
    world.chat.post(OWNER, { voice: { ...world.chat.upload(CLIP), duration: 3 }, forward_origin });
    const { request } = await world.turn("what does he want?");
    expect(request.history).toMatch(/forwarded or quoted.*> 新对话/s);
    expect(request.history).toContain(earlier);
  });

  test("saying stop stops the turn", async () => {
    const name = script(gate(word()));
    world.chat.say(OWNER, name);
    await world.until("the turn", () => requestWith(name));
    const sent = world.watch();
    speak("Stop.");
    await world.until("the stop", () => sent().some(({ text }) => /stopped/i.test(text)));
  });

  test("a spoken order to delete is shown back in full mode, and a spoken yes does not allow it", async () => {
    const answer = word();
    world.write("old.log", "x");
    speak(`clear out the logs ${script(bash("rm old.log"), say(answer))}`);
    const allow = await world.button("Allow", "clear out the logs");
    expect(allow.message.text).toContain("rm old.log");
    const sent = world.watch();
    speak("yes");
    await world.until("the refusal", () =>
      sent().some(({ text }) => text.includes("cannot be undone")),
    );
    expect(world.read("old.log")).toBe("x");
    allow();
    await world.answered(answer);
    expect(world.read("old.log")).toBe("");
  });

  test("so is a spoken answer that leads to a deletion", async () => {
    const [answer, title] = [word(), word()];
    world.write("old.log", "x");
    const ask = JSON.stringify({ ask: [{ title, options: ["Keep", "Move"] }] });
    world.chat.say(OWNER, script(say(fence(ask, "spotter"))));
    await world.button("Keep", title);
    await world.idle();
    const before = await runCount();
    speak(`neither, bin it ${script(bash("rm old.log"), say(answer))}`);
    (await world.button("Deny", "neither, bin it"))();
    await world.answered(answer);
    expect(world.read("old.log")).toBe("x");
    expect(await runCount()).toBe(before);
  });

  test("a clip that could not be transcribed is kept across a restart, and its button runs it once, not a run stopped since", async () => {
    world.chat.sendVoice(OWNER, CLIP);
    const retry = await world.button("Retry", "It answered 503");
    await world.restart();
    const answer = word();
    const stopped = script(gate(word()));
    world.chat.say(OWNER, stopped);
    await world.until("the turn", () => requestWith(stopped));
    await world.command("/stop", /stopped/i);
    const before = await runCount();
    api.hears.push(script(say(answer)));
    retry();
    await world.answered(answer);
    await world.command("/retry", "heard already", { replyTo: retry.message });
    expect(await runCount()).toBe(before + 1);
  });

  test("/voice on adds a short spoken reply with no secret in it, until /voice off", async () => {
    await world.command("/voice on", "are on");
    const { answer } = await world.turn("hi", [
      say(`Key ${SPEECH_KEY} works.\n\`\`\`\nls\n\`\`\`\n`),
    ]);
    await world.until("the voice", () => world.chat.calls.some((it) => it.method === "sendVoice"));
    await world.command("/voice off", "are off");
    await world.turn();
    await world.command("/voice", "are off");
    expect(api.spoke).toEqual([`Key [secret] works.\n${answer}`]);
  });

  test("同意 allows the one open approval, unless it is destructive", async () => {
    await world.command("/mode ask");
    const ask = JSON.stringify({ ask: [{ title: "Lunch?", options: ["Rice", "Soup"] }] });
    world.chat.say(OWNER, script(say(fence(ask, "spotter"))));
    await world.button("Rice");
    await world.idle();
    const answer = word();
    world.chat.say(OWNER, `/queue ${script(bash("touch made"), bash("rm made"), say(answer))}`);
    await world.button("Allow", "touch made");
    speak("同意。");
    const deny = await world.button("Deny", "rm made");
    const sent = world.watch();
    speak("同意。");
    await world.until("the refusal", () =>
      sent().some(({ text }) => text.includes("cannot be undone")),
    );
    deny();
    await world.answered(answer);
    expect(fs.existsSync(world.file("made"))).toBe(true);
    await world.command("/mode full");
  });
});

test.runIf(installed("espeak-ng", "ffmpeg", "pocketsphinx"))(
  "on Feishu, a clip waits for a recogniser, and pocketsphinx then hears real speech",
  async () => {
    const world = await createWorld({ service: startFeishu });
    try {
      const wav = execFileSync("espeak-ng", [
        "-v",
        "en-us",
        "-s",
        "130",
        "--stdout",
        "open the server and show me the status",
      ]);
      await world.chat.ready();
      world.chat.sendVoice(OWNER, ffmpeg("-i - -c:a libopus -f ogg -", wav));
      expect((await world.sees("spotter voice install")).text).toContain("paid plan");

      // A grammar of a few words, since its English model is poor at a synthetic voice.
      const grammar = join(world.root, "orders.gram");
      const rule =
        "(open | close | restart) the (server | window) and show me the (status | picture | time)";
      fs.writeFileSync(grammar, `#JSGF V1.0; grammar orders; public <order> = ${rule};`);
      world.env.SPEECH_COMMAND = `pocketsphinx_continuous -infile "$1" -jsgf ${grammar}`;
      await world.restart();
      await world.chat.ready();
      await world.command("/retry", "🎤 open the server and show me the status");
      await world.until("the words at the model", () =>
        world.model.requests.some(({ text }) =>
          text.includes("open the server and show me the status"),
        ),
      );
    } finally {
      await world.close();
    }
  },
);
