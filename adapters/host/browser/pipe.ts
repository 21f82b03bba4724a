// A headless Chromium, and the DevTools protocol over its pipe: JSON texts, each ended by a NUL. No
// port is opened, and the browser ends when the pipe closes, also if the gateway is killed.
import { spawn } from "node:child_process";
import { EventEmitter } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import type { ProtocolMapping } from "devtools-protocol/types/protocol-mapping.js";
import { killGroup } from "../../../core/system/process.ts";

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

/** A session is a page, a frame in a process of its own, or a worker. Without one, the browser. */
export interface Browser {
  /** Once the process has ended, it rejects with the last line that was printed. */
  send<Name extends keyof Commands>(
    method: Name,
    params?: Commands[Name]["paramsType"][0],
    session?: string,
  ): Promise<Commands[Name]["returnType"]>;
  on<Name extends keyof Events>(
    method: Name,
    listener: (event: Events[Name][0], session?: string) => void,
  ): void;
  /** Ends it, and removes its profile. */
  close(): Promise<void>;
}

const FLAGS = [
  ...["--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run"],
  ...["--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--mute-audio"],
  // It would ask for the keychain's password, on a screen at which nobody sits.
  ...["--password-store=basic", "--use-mock-keychain"],
  // It has nothing to tell its maker, or to fetch from there.
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  ...["--disable-extensions", "--disable-component-extensions-with-background-pages"],
  ...["--disable-default-apps", "--disable-breakpad", "--disable-field-trial-config"],
  "--disable-features=AimEnabled,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch",
  "--enable-features=SkipListAccountsWithoutGaiaCookies",
  // It cannot have its sandbox as root.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];
const CLOSE_MS = 3000;

export async function launch(
  path: string,
  flags: string[],
  env: Record<string, string>,
): Promise<Browser> {
  const profile = await mkdtemp(join(tmpdir(), "spotter-browser-"));
  const child = spawn(path, [...FLAGS, ...flags, `--user-data-dir=${profile}`], {
    env,
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
  });
  const [, , stderr, input, output] = child.stdio as [null, null, Readable, Writable, Readable];
  const events = new EventEmitter().setMaxListeners(0);
  let [printed, unread, count] = ["", "", 0];

  // Why a pipe broke shows in how the process ends.
  for (const stream of [input, output]) stream.on("error", () => {});
  stderr.setEncoding("utf8").on("data", (text) => {
    printed = (printed + text).slice(-2000);
  });
  output.setEncoding("utf8").on("data", (text: string) => {
    const [first = "", ...others] = text.split("\0");
    const messages = [unread + first, ...others];
    unread = messages.pop() ?? "";
    for (const message of messages.map((it) => JSON.parse(it))) {
      if (message.method) events.emit(message.method, message.params, message.sessionId);
      else events.emit(String(message.id), message);
    }
  });
  child.on("exit", () => killGroup(child.pid));
  const gone = new Promise<Error>((resolve) => {
    child.on("error", resolve);
    child.on("close", (code, signal) =>
      resolve(new Error(printed.trim().split("\n").at(-1) || `It ended with ${signal ?? code}.`)),
    );
  });

  return {
    on: (method, listener) => void events.on(method, listener),
    send: (method, params, sessionId) =>
      new Promise((resolve, reject) => {
        const id = ++count;
        events.once(String(id), ({ result, error }) =>
          error ? reject(new Error(error.message)) : resolve(result),
        );
        void gone.then(reject);
        input.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
      }),
    async close() {
      // Given the time, it removes what it has put outside the profile.
      input.end();
      const timer = setTimeout(() => {
        killGroup(child.pid);
        for (const stream of child.stdio) stream?.destroy();
      }, CLOSE_MS);
      await gone;
      clearTimeout(timer);
      await rm(profile, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
