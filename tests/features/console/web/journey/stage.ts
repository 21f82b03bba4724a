// One gateway with no bot, and one Chromium with a phone's page and a desktop's.
import fs from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, onTestFinished } from "vitest";
import { installed } from "../../../../support/programs.ts";
import { CLIP, ffmpeg, SPEECH_KEY, startSpeechApi } from "../../../../support/speech.ts";
import type { World } from "../../../../support/world.ts";
import { DESKTOP, launch, open, type Page, PHONE } from "../browser.ts";
import { addWork, createSample } from "../sample.ts";

export const OUTER = "desk.tail.example";
const folder = fs.mkdtempSync(join(tmpdir(), "spotter-console-"));
export let world: World;
export let api;
export let browser;
export let address: URL;
export let phone: Page;
export let desktop: Page;

export const hasBrowser = installed("chromium") && installed("ffmpeg");

beforeAll(async () => {
  api = await startSpeechApi();
  world = await createSample({
    SPEECH_URL: api.url,
    SPEECH_API_KEY: SPEECH_KEY,
    SPEECH_PAUSE: "10ms",
    SPOTTER_CONSOLE_URL: `https://${OUTER}`,
    SPOTTER_MESSAGE_LENGTH: "2000",
  });
  address = await newAddress();
  world.env.SPOTTER_PORT = address.port;
  if (!hasBrowser) return;
  const microphone = join(folder, "clip.wav");
  ffmpeg(`-i - ${microphone}`, CLIP);
  browser = await launch(
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-audio-capture=${microphone}`,
  );
  [phone, desktop] = await Promise.all([
    open(browser, address.href, { ...PHONE, colorScheme: "dark", permissions: ["microphone"] }),
    open(browser, address.href, DESKTOP),
  ]);
}, 120_000);
afterEach(() => expect([phone, desktop].flatMap((page) => page?.faults ?? [])).toEqual([]));
afterAll(async () => {
  await Promise.all([browser?.close(), world?.close(), api?.close()]);
  fs.rmSync(folder, { recursive: true });
});

export async function newAddress() {
  const { url } = await world.request("console.address");
  return new URL(new URL(url).hash, await world.url());
}
export const tokenOf = ({ hash }: URL) => hash.slice("#token=".length);
export const prompts = (text: string) =>
  world.model.requests.filter((it) => it.text.includes(text));

/** `fetch` cannot set Host. */
export function send(path: string, body?: string | object, more: Record<string, string> = {}) {
  const headers = { authorization: `Bearer ${tokenOf(address)}`, ...more };
  return new Promise<{ status?: number; text: string }>((resolve, reject) => {
    const method = body === undefined ? "GET" : "POST";
    request(address.origin, { path, method, headers }, async (response) => {
      resolve({ status: response.statusCode, text: (await response.toArray()).join("") });
    })
      .on("error", reject)
      .end(typeof body === "object" && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}

let work: Promise<void> | undefined;

/** The sample's failed rule, tasks and notes, added for the first test that needs them. */
export function withWork() {
  work ??= world.request("events.emit", { type: "night" }).then(() => addWork(world));
  return work;
}

/** A browser of one test's own, signed in with an address of its own. */
export async function visitor(options: object = PHONE) {
  const own = await newAddress();
  const page = await open(browser, own.href, options);
  onTestFinished(() => page.context().close());
  await page.getByText("Connected", { exact: true }).waitFor();
  return Object.assign(page, { address: own });
}
