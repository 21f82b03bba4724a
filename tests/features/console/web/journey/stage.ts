// Each test has a gateway of its own. They share Chromium and its two tabs, which are wiped after each.
import fs from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Browser, Page as Tab } from "playwright-core";
import { afterAll, test as bare, expect, onTestFinished } from "vitest";
import { installed } from "../../../../support/programs.ts";
import { CLIP, ffmpeg, SPEECH_KEY, startSpeechApi } from "../../../../support/speech.ts";
import type { World } from "../../../../support/world.ts";
import { DESKTOP, launch, newTab, open, type Page, PHONE } from "../browser.ts";
import { POLL_MS } from "../sample.ts";
import { type Hosted, hostedSample } from "./gateway.ts";

export const poll = <T>(look: () => T) => expect.poll(look, { interval: POLL_MS });

export const OUTER = "desk.tail.example";
export const hasBrowser = installed("chromium", "ffmpeg");

const DEVICES = {
  phone: { ...PHONE, colorScheme: "dark", permissions: ["microphone"] },
  desktop: DESKTOP,
} as const;
const folder = fs.mkdtempSync(join(tmpdir(), "spotter-console-"));
const tabs: Partial<Record<keyof typeof DEVICES, Promise<Tab>>> = {};
let browser: Promise<Browser> | undefined;

afterAll(async () => {
  await (await browser)?.close();
  fs.rmSync(folder, { recursive: true });
});

function launchWithMicrophone() {
  const clip = join(folder, "clip.wav");
  ffmpeg(`-i - ${clip}`, CLIP);
  return launch("--use-fake-device-for-media-stream", `--use-file-for-fake-audio-capture=${clip}`);
}

export async function newAddress(world: World) {
  const { url } = await world.request("console.address");
  return new URL(new URL(url).hash, await world.url());
}
export const tokenOf = ({ hash }: URL) => hash.slice("#token=".length);

/** A page that is signed in with an address of its own, and in which nothing may go wrong. */
export async function visit(world: World, name: keyof typeof DEVICES) {
  browser ??= launchWithMicrophone();
  tabs[name] ??= browser.then((it) => newTab(it, DEVICES[name]));
  const [tab, address] = await Promise.all([tabs[name], newAddress(world)]);
  const page = await open(tab, address.href);
  onTestFinished(async () => {
    tab.removeAllListeners("pageerror").removeAllListeners("console").removeAllListeners("request");
    await tab.unrouteAll({ behavior: "ignoreErrors" });
    await tab.goto("about:blank");
    await tab.setViewportSize(DEVICES[name].viewport);
    // A later gateway may get the same port.
    const session = await tab.context().newCDPSession(tab);
    const storageTypes = "local_storage,indexeddb";
    await session.send("Storage.clearDataForOrigin", { origin: address.origin, storageTypes });
    await session.detach();
    expect(page.faults).toEqual([]);
  });
  await page.connected();
  return page;
}

interface Stage {
  api: Awaited<ReturnType<typeof startSpeechApi>>;
  world: Hosted;
  phone: Page;
  desktop: Page;
}

export const test = bare.extend<Stage>({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads from it what a fixture needs.
  async api({}, use) {
    const api = await startSpeechApi();
    await use(api);
    await api.close();
  },
  async world({ api }, use) {
    const world = await hostedSample({
      SPEECH_URL: api.url,
      SPEECH_API_KEY: SPEECH_KEY,
      SPEECH_PAUSE: "10ms",
      SPOTTER_CONSOLE_URL: `https://${OUTER}`,
      SPOTTER_MESSAGE_LENGTH: "2000",
    });
    await use(world);
    const log = world.log();
    await world.close();
    expect(log).not.toContain('"level":"error"');
  },
  phone: async ({ world }, use) => use(await visit(world, "phone")),
  desktop: async ({ world }, use) => use(await visit(world, "desktop")),
});

/** Calls the gateway with an address's token. `fetch` cannot set Host. */
export function send(address: URL, path: string, body?: string | object, more = {}) {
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
