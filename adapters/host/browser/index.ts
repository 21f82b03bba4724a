// Pictures of pages, through the user's own browser. Each visit has a process and a profile of its
// own, and the window never leaves loopback.
import type { Browser } from "playwright-core";
import {
  type Capture,
  type CapturePage,
  isLoopback,
  portOf,
  type Visit,
} from "../../../core/ports/browser.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonsFrom, WordedError } from "../../../core/ports/reason.ts";
import { findProgram } from "../../places/programs.ts";
import { openBarrier } from "./barrier.ts";
import { wording } from "./wording.ts";

const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"].flatMap((name) =>
  ["", "~"].map((root) => `${root}/Applications/${name}.app/Contents/MacOS/${name}`),
);
const BROWSERS = [
  ...["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge"],
  ...["/snap/bin/chromium", ...MAC_APPS],
];
const INSTALL =
  process.platform === "darwin" ? "brew install --cask google-chrome" : "sudo apt install chromium";
const SIZES = {
  phone: {
    viewport: { width: 390, height: 844 },
    deviceScaleFactor: 2,
    isMobile: true,
    hasTouch: true,
  },
  desktop: { viewport: { width: 1280, height: 800 } },
};
const LIMIT_MS = 30_000;
/** A page that polls is never at rest, and is shown as it is by then. */
const REST_MS = 4000;
const MOST_NOTED = 10;

const reason = reasonsFrom(wording);
const failure = (say: Parameters<typeof reason>[0]): Error => new WordedError(reason(say));
const firstLine = (error: unknown): string => reasonOf(error).replace(/^\w+\.\w+: |\n.*/gs, "");

export function openBrowser(
  configured: string | undefined,
  env: Record<string, string>,
  limitMs = LIMIT_MS,
): CapturePage {
  return async (visit, signal) => {
    const names = configured ? [configured] : BROWSERS;
    const path = names.map((name) => findProgram(name, env)).find(Boolean);
    if (!path) throw failure((it) => (configured ? it.missingAt(configured) : it.missing(INSTALL)));
    const { chromium } = await import("playwright-core");
    const barrier = visit.reaches && (await openBarrier(visit.reaches));
    let browser: Browser | undefined;
    let timer: NodeJS.Timeout | undefined;
    try {
      browser = await chromium
        .launch({
          executablePath: path,
          env,
          args: ["--disable-gpu", "--disable-quic", ...(barrier?.flags ?? [])],
          // It cannot have its sandbox as root.
          chromiumSandbox: process.getuid?.() !== 0,
          timeout: LIMIT_MS,
          // The gateway answers these itself.
          handleSIGINT: false,
          handleSIGTERM: false,
          handleSIGHUP: false,
        })
        .catch((error) => {
          throw failure((it) => it.broken(path, firstLine(error)));
        });
      signal.throwIfAborted();
      const givenUp = new Promise<never>((_, reject) => {
        timer = setTimeout(() => reject(failure((it) => it.late(limitMs / 1000))), limitMs);
        signal.addEventListener("abort", () => reject(signal.reason), { once: true });
      });
      return await Promise.race([capture(browser, visit), givenUp]);
    } finally {
      clearTimeout(timer);
      await browser?.close();
      barrier?.close();
    }
  };
}

async function capture(browser: Browser, { url, size, reaches }: Visit): Promise<Capture> {
  const options = { ...SIZES[size], acceptDownloads: false, ignoreHTTPSErrors: true };
  const page = await browser.newPage(options);
  page.setDefaultTimeout(0);
  const [errors, blocked] = [new Set<string>(), new Set<string>()];
  const note = (into: Set<string>, text: string): unknown =>
    into.size < MOST_NOTED && into.add(text.slice(0, 300).toWellFormed());
  const isBlocked = (to: URL): boolean =>
    /^(http|ws)s?:$/.test(to.protocol) &&
    reaches?.every((it) => it !== to.hostname && it !== `${to.hostname}:${portOf(to)}`) === true;
  page.on("pageerror", (error) => note(errors, String(error)));
  page.on("request", (request) => {
    const to = new URL(request.url());
    if (isBlocked(to)) note(blocked, to.host);
  });
  page.on("console", (message) => {
    const from = URL.canParse(message.location().url) ? new URL(message.location().url) : url;
    if (message.type() !== "error" || isBlocked(from) || from.pathname === "/favicon.ico") return;
    note(errors, from.href === url.href ? message.text() : `${message.text()} (${from.pathname})`);
  });

  // The library's own interception is not told of redirects.
  let left: URL | undefined;
  const session = await page.context().newCDPSession(page);
  const { frameTree } = await session.send("Page.getFrameTree");
  session.on("Fetch.requestPaused", ({ requestId, frameId, request }) => {
    const to = new URL(request.url);
    const leaves = frameId === frameTree.frame.id && (!isLoopback(to) || isBlocked(to));
    if (leaves) left = to;
    const answer = leaves
      ? session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" })
      : session.send("Fetch.continueRequest", { requestId });
    answer.catch(() => {}); // The page has been closed.
  });
  await session.send("Fetch.enable", { patterns: [{ resourceType: "Document" }] });

  await page.goto(url.href, { waitUntil: "commit" }).catch((error) => {
    const [cause, host] = [firstLine(error), left?.host];
    if (host !== undefined) throw failure((it) => it.leaves(host));
    throw failure((it) =>
      /CONNECTION_REFUSED/.test(cause) ? it.refused(url.host) : it.failed(cause),
    );
  });
  await page.waitForLoadState("networkidle", { timeout: REST_MS }).catch(() => {});
  const picture = await page.screenshot();
  return { picture, errors: [...errors], blocked: [...blocked] };
}
