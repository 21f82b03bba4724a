// One visit in a running browser. The window never leaves loopback, and nothing is downloaded.
import { setTimeout as sleep } from "node:timers/promises";
import { type Capture, isLoopback, type Visit } from "../../../core/ports/browser.ts";
import { isBlocked, listenTo, note, takeNotes } from "./notes.ts";
import type { Browser } from "./pipe.ts";
import { failure } from "./wording.ts";

const SIZES = {
  phone: { width: 390, height: 844, deviceScaleFactor: 2, mobile: true },
  desktop: { width: 1280, height: 800, deviceScaleFactor: 1, mobile: false },
};
/** A page that polls is never at rest, and is shown as it is by then. */
const REST_MS = 4000;
/** Nothing is painted while a style sheet is awaited, and a picture is lost when the page moves on. */
const PAINT_MS = 4000;
const MOST_TRIES = 3;

/** An answer that comes after the page has moved on is refused, and is not needed. */
const needless = (): void => {};

async function openPage(browser: Browser, { size }: Visit) {
  // It keeps cookies and the cache in memory.
  const { browserContextId } = await browser.send("Target.createBrowserContext", {});
  await browser.send("Browser.setDownloadBehavior", { behavior: "deny", browserContextId });
  const blank = { url: "about:blank", browserContextId };
  const { targetId } = await browser.send("Target.createTarget", blank);
  const { sessionId } = await browser.send("Target.attachToTarget", { targetId, flatten: true });
  const send: Browser["send"] = (method, params) => browser.send(method, params, sessionId);
  await Promise.all([
    listenTo(browser, sessionId),
    send("Page.enable"),
    send("Page.setLifecycleEventsEnabled", { enabled: true }),
    send("Fetch.enable", { patterns: [{ resourceType: "Document" }] }),
    send("Security.setIgnoreCertificateErrors", { ignore: true }),
    send("Emulation.setDeviceMetricsOverride", SIZES[size]),
    send("Emulation.setTouchEmulationEnabled", { enabled: SIZES[size].mobile }),
    send("Emulation.setFocusEmulationEnabled", { enabled: true }),
  ]);
  // A page's id is also that of its top frame.
  return { send, top: targetId };
}

export async function capture(browser: Browser, visit: Visit): Promise<Capture> {
  const { errors, blocked, awaited } = takeNotes(browser, visit);
  const { send, top } = await openPage(browser, visit);
  let left: string | undefined;
  let shown: string | undefined;
  let isHeld = false;

  browser.on("Fetch.requestPaused", ({ requestId, frameId, request }) => {
    const to = URL.canParse(request.url) ? new URL(request.url) : undefined;
    if (frameId === top && !(to && isLoopback(to) && !isBlocked(to, visit))) {
      left = to?.host ?? request.url;
      note(blocked, left);
    } else if (!isHeld) return void send("Fetch.continueRequest", { requestId }).catch(needless);
    send("Fetch.failRequest", { requestId, errorReason: "Aborted" }).catch(needless);
  });
  // A dialog holds the page until it is answered.
  browser.on("Page.javascriptDialogOpening", () => {
    send("Page.handleJavaScriptDialog", { accept: false }).catch(needless);
  });
  browser.on("Page.frameNavigated", ({ frame }) => {
    if (frame.id === top) shown = frame.loaderId;
  });
  const rested = new Promise<void>((resolve) =>
    browser.on("Page.lifecycleEvent", ({ name, loaderId }) => {
      if (name === "networkIdle" && loaderId === shown) resolve();
    }),
  );

  const { errorText, isDownload } = await send("Page.navigate", { url: visit.url.href });
  if (errorText) {
    const host = left;
    if (host !== undefined) throw failure((it) => it.leaves(host));
    if (isDownload) throw failure((it) => it.download);
    throw failure((it) =>
      /CONNECTION_REFUSED/.test(errorText) ? it.refused(visit.url.host) : it.failed(errorText),
    );
  }
  await Promise.race([rested, sleep(REST_MS, undefined, { ref: false })]);
  isHeld = true;
  const shots: Promise<{ data: string }>[] = [];
  for (;;) {
    const tries = shots.push(send("Page.captureScreenshot", { format: "png" }));
    // On a busy machine, an earlier one is only slow.
    const shot = Promise.any(shots).catch(({ errors }) => Promise.reject(errors.at(-1)));
    const patience = sleep(PAINT_MS, undefined, { ref: false });
    const taken = await (tries < MOST_TRIES
      ? Promise.race([shot.catch(needless), patience])
      : shot);
    if (taken) {
      const picture = Buffer.from(taken.data, "base64");
      return { picture, errors: [...errors], blocked: [...blocked] };
    }
    await patience;
    for (const file of awaited.values()) note(blocked, file);
    await send("Page.stopLoading").catch(needless);
  }
}
