import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test, vi } from "vitest";
import { cutAtPauses, mayHoldSpeech } from "../../../adapters/speech/audio/loudness.ts";
import { readOpus } from "../../../adapters/speech/audio/opus.ts";
import { readWav, wavOf } from "../../../adapters/speech/audio/wav.ts";
import { createSpeech, settings } from "../../../adapters/speech/index.ts";
import { download } from "../../../adapters/speech/local/download.ts";
import { ENGINE_VERSION } from "../../../adapters/speech/local/install.ts";
import { tidy } from "../../../adapters/speech/transcript.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { silentLog } from "../../support/kernel.ts";
import "../../support/seed.ts";
import { installed } from "../../support/programs.ts";
import { CLIP, ffmpeg, SPEECH_KEY, startSpeechApi } from "../../support/speech.ts";
import { CHECKOUT, createWorld, isAlive } from "../../support/world.ts";

const root = fs.mkdtempSync(join(tmpdir(), "spotter-test-"));
const api = await startSpeechApi();
const endpoint = { SPEECH_URL: api.url, SPEECH_API_KEY: SPEECH_KEY };
const samples = await readOpus(CLIP);
const none = { vocabulary: [] };
const noFfmpeg = { find: () => undefined };
afterAll(async () => {
  await api.close();
  fs.rmSync(root, { recursive: true });
});

function speechWith(env: Record<string, string>, more = {}) {
  return createSpeech({
    settings: readSettings(settings, env),
    home: { root, program: CHECKOUT },
    env: { PATH: process.env.PATH },
    log: silentLog,
    ...more,
  });
}

function converted(name: string, options = "-ar 44100") {
  ffmpeg(`-y -i - ${options} ${join(root, name)}`, CLIP);
  return fs.readFileSync(join(root, name));
}

/** The last recording at the API has the clip's length and loudness. */
function expectClipAtApi() {
  const power = (all: Float32Array) => all.reduce((sum, it) => sum + it * it, 0);
  const got = readWav(api.heard.at(-1)?.audio as Buffer) as Float32Array;
  expect(got.length / samples.length).toBeCloseTo(1, 1);
  expect(power(got) / power(samples)).toBeGreaterThan(0.4);
  expect(power(got) / power(samples)).toBeLessThan(1.5);
}

describe("formats", () => {
  test.runIf(installed("ffmpeg")).each([
    ["stereo.ogg", "-ac 2 -c:a libopus", noFfmpeg],
    ["stereo.wav", "-ac 2 -ar 44100 -c:a pcm_s24le", noFfmpeg],
    ["phone.wav", "-ar 8000 -c:a pcm_u8", noFfmpeg],
    ["float.wav", "-c:a pcm_f32le", noFfmpeg],
    ["a.m4a", undefined, {}],
    ["a.mp3", undefined, {}],
    ["a.webm", "-c:a libopus", {}],
  ])("%s is heard", async (name, options, more) => {
    api.hears.push("重启 shop-api");
    const heard = await speechWith(endpoint, more).hear(converted(name, options), none);
    expect(heard).toEqual({ state: "heard", text: "重启 shop-api" });
    expectClipAtApi();
  });

  test.runIf(installed("ffmpeg"))(
    "without ffmpeg, an mp3 goes to the endpoint as it is, and the others ask for ffmpeg",
    async () => {
      const mp3 = converted("b.mp3");
      const heard = await speechWith({ ...endpoint, SPEECH_COMMAND: "echo hi" }, noFfmpeg).hear(
        mp3,
        none,
      );
      expect(api.heard.at(-1)).toMatchObject({ name: "voice.mp3", audio: mp3 });
      expect(heard).toMatchObject({
        reasons: [expect.stringMatching(/command: .*needs ffmpeg/), expect.stringContaining("503")],
      });
    },
  );

  test.runIf(installed("ffmpeg"))(
    "what is no audio, or too long, is refused with the cause",
    async () => {
      const speech = speechWith(endpoint);
      const long = wavOf(new Float32Array(700));
      long.writeUInt32LE(1, 24);
      expect(await speech.hear(long, none)).toEqual({
        state: "unusable",
        reason: expect.stringContaining("over 10 minutes"),
      });
      expect((await speech.hear(Buffer.from("#EXTM3U\n"), none)).state).toBe("unusable");
      expect((await speech.hear(Buffer.from("ID3 and no more"), none)).state).toBe("unusable");
    },
  );

  test("a damaged recording always gives an outcome", async () => {
    const speech = speechWith({}, noFfmpeg);
    const wholes = fc.constantFrom(CLIP, wavOf(samples.slice(0, 8000)));
    await fc.assert(
      fc.asyncProperty(
        wholes,
        fc.nat(9000),
        fc.nat(120),
        fc.nat(255),
        async (whole, cut, at, to) => {
          const bytes = Buffer.from(whole.subarray(0, cut));
          bytes[at] = to;
          const heard = await speech.hear(bytes, none);
          expect(heard.state === "heard" ? heard.text : "").toBe("");
        },
      ),
      { numRuns: 40 },
    );
  });
});

describe("silence and noise", () => {
  const made = (source: string) =>
    readWav(ffmpeg(`-f lavfi -i ${source} -t 4 -f wav -`)) as Float32Array;

  test
    .runIf(installed("ffmpeg"))
    .each(["anullsrc", "anoisesrc=c=white:seed=1", "anoisesrc=c=brown:seed=1", "sine=50"])(
    "%s reaches no recogniser",
    async (source) => {
      const heard = await speechWith({ SPEECH_COMMAND: "echo invented" }).hear(
        wavOf(made(source)),
        none,
      );
      expect(heard).toEqual({ state: "heard", text: "" });
    },
  );

  test.runIf(installed("ffmpeg"))("a whisper, one syllable, and speech over loud noise do", () => {
    const noise = made("anoisesrc=c=pink:a=0.3:r=16000:seed=1");
    expect(mayHoldSpeech(samples.map((it) => it / 30))).toBe(true);
    expect(mayHoldSpeech(samples.slice(0, 8000))).toBe(true);
    expect(mayHoldSpeech(samples.map((it, at) => it + (noise[at] ?? 0)))).toBe(true);
  });

  test.each([
    "[BLANK_AUDIO]",
    "(music)",
    " . ",
    "Thanks for watching!",
    "字幕由Amara.org社区提供",
    "嗯。",
    "a, b, c, d",
  ])("%s is no transcript", (text) => expect(tidy(text, ["a", "b", "c", "d"])).toBe(""));

  test("words stay", () => {
    expect(tidy("<|zh|>停。\n", [])).toBe("停。");
    expect(tidy("shop", ["shop"])).toBe("shop");
    expect(tidy("(sighs) thank you,\ndeploy it", [])).toBe("(sighs) thank you, deploy it");
  });

  test("a long recording is cut in its pauses, and nothing is dropped", () => {
    const long = new Float32Array(16_000 * 50).map((_, at) => Math.sin(at));
    long.fill(0, 16_000 * 24, 16_000 * 24.2);
    const [first, second] = cutAtPauses(long, 28).map(({ length }) => length / 16_000);
    expect(first).toBeCloseTo(24.1, 0);
    expect(first + second).toBeCloseTo(50, 6);
  });
});

describe("back ends", () => {
  test("each failure falls through to the next, and all causes are kept", async () => {
    const speech = speechWith({
      ...endpoint,
      SPEECH_API_KEY: "wrong",
      SPEECH_COMMAND: "echo no model >&2; exit 3",
    });
    expect(await speech.hear(CLIP, none)).toEqual({
      state: "failed",
      reasons: [
        "command: It ended with code 3. no model",
        "endpoint: It answered 401. Bad key. Check SPEECH_API_KEY.",
      ],
    });
    expect(await speech.hear(CLIP, { ...none, language: "zh" })).toMatchObject({
      reasons: [
        "command: 程序退出了（3）。 no model",
        "endpoint: 服务返回了 401。 Bad key. 请检查 SPEECH_API_KEY。",
      ],
    });
    const service = async (pcm: Uint8Array) => `${pcm.length / 2} samples`;
    expect(await speech.hear(CLIP, { ...none, service })).toMatchObject({
      text: `${samples.length} samples`,
    });
  });

  test("names reach a command as text", async () => {
    const heard = await speechWith({ SPEECH_COMMAND: 'echo "$2"' }).hear(CLIP, {
      vocabulary: ["shop", "$(echo x)"],
    });
    expect(heard).toMatchObject({ text: "shop, $(echo x)" });
  });

  test("a command that hangs is ended with what it started", async () => {
    const file = join(root, "pid");
    const speech = speechWith({
      SPEECH_COMMAND: `sleep 100 & echo $! > ${file}; wait`,
      SPEECH_TIMEOUT: "1s",
    });
    const heard = await speech.hear(wavOf(samples.slice(0, 8000)), none);
    expect(heard).toMatchObject({ reasons: [expect.stringContaining("took too long")] });
    await vi.waitFor(() => expect(isAlive(Number(fs.readFileSync(file)))).toBe(false), 10_000);
  });

  test.runIf(installed("espeak-ng", "ffmpeg"))(
    "espeak-ng speaks a reply, as Ogg Opus where there is ffmpeg",
    async () => {
      const env = { SPEECH_REPLY_COMMAND: "espeak-ng --stdout" };
      const spoken = await speechWith(env).speak?.("All tests pass.");
      expect(mayHoldSpeech(await readOpus(Buffer.from(spoken?.bytes ?? [])))).toBe(true);
      const toFile = speechWith({ SPEECH_REPLY_COMMAND: 'espeak-ng -w "$1"' }, noFfmpeg);
      expect((await toFile.speak?.("Done."))?.extension).toBe("wav");
      expect(speechWith({}).speak).toBeUndefined();
    },
  );
});

describe("on this machine, with a stand-in for the engine", () => {
  function standIn(home: string) {
    const modules = join(home, "speech/node_modules");
    fs.mkdirSync(join(modules, `sherpa-onnx-${process.platform}-${process.arch}`), {
      recursive: true,
    });
    fs.mkdirSync(join(modules, "sherpa-onnx-node"));
    fs.writeFileSync(
      join(modules, "sherpa-onnx-node/package.json"),
      JSON.stringify({ version: ENGINE_VERSION }),
    );
    fs.writeFileSync(
      join(modules, "sherpa-onnx-node/index.js"),
      `exports.OfflineRecognizer = class {
        constructor({ modelConfig }) {
          if (require("fs").readFileSync(modelConfig.senseVoice.model, "utf8") !== "good") throw new Error("bad model");
        }
        createStream() { return { acceptWaveform(wave) { this.wave = wave; } }; }
        decode() {}
        getResult({ wave }) { return { text: process.pid + " heard " + wave.samples.length }; }
      };`,
    );
  }

  test("the model is in a process of its own, shared while busy and gone when idle", async () => {
    const home = join(root, "local");
    standIn(home);
    for (const name of ["model.onnx", "tokens.txt"])
      fs.writeFileSync(join(home, "speech", name), "good");
    const speech = speechWith(
      { SPEECH_UNLOAD_AFTER: "2s" },
      { home: { root: home, program: CHECKOUT } },
    );
    const hear = async () => ((await speech.hear(CLIP, none)) as { text: string }).text;
    const [first, second] = await Promise.all([hear(), hear()]);
    const pid = Number.parseInt(first, 10);
    expect([first, second]).toEqual(Array(2).fill(`${pid} heard ${samples.length}`));
    expect(pid).not.toBe(process.pid);
    await vi.waitFor(() => expect(isAlive(pid)).toBe(false), 20_000);
    expect(await hear()).toContain("heard");
    speech.close();
  });

  test("spotter voice install takes a folder, and ends by recognising a sample", async () => {
    const world = await createWorld({ start: false });
    standIn(world.home);
    const install = () => world.cli(["voice", "install", world.root]);
    expect(await install()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("tokens.txt"),
    });
    for (const name of ["model.int8.onnx", "tokens.txt"])
      fs.writeFileSync(join(world.root, name), "bad");
    expect(await install()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("bad model"),
    });
    fs.writeFileSync(join(world.root, "model.int8.onnx"), "good");
    expect(await install()).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`heard ${samples.length}`),
    });
    await world.close();
  });

  test("a download follows redirects, goes on where it stopped, and is refused for a wrong checksum", async () => {
    const content = randomBytes(100_000);
    const starts: number[] = [];
    const server = createServer((request, response) => {
      if (request.url === "/hub") return void response.writeHead(302, { location: "/cdn" }).end();
      const from = Number(/\d+/.exec(request.headers.range ?? "0"));
      starts.push(from);
      response.writeHead(from ? 206 : 200).end(content.subarray(from));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hub`;
    const sha256 = createHash("sha256").update(content).digest("hex");
    const wanted = { url, path: join(root, "model"), bytes: content.length, sha256 };
    const shares: number[] = [];
    await expect(download({ ...wanted, sha256: "0" }, {}, () => {})).rejects.toThrow("checksum");
    expect(fs.existsSync(wanted.path)).toBe(false);
    fs.writeFileSync(`${wanted.path}.part`, content.subarray(0, 40_000));
    for (const _ of [1, 2]) await download(wanted, {}, (share) => shares.push(share));
    expect(fs.readFileSync(wanted.path).equals(content)).toBe(true);
    expect([starts, shares.at(-1)]).toEqual([[0, 40_000], 1]);
    server.close().closeAllConnections();
  });
});
