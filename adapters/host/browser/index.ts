// Pictures of pages, through the user's own browser. Each visit has a process and a profile of its
// own, and a time limit.
import type { CapturePage } from "../../../core/ports/browser.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { WordedError } from "../../../core/ports/reason.ts";
import { findProgram } from "../../places/programs.ts";
import { openBarrier } from "./barrier.ts";
import { capture } from "./page.ts";
import { type Browser, launch } from "./pipe.ts";
import { failure } from "./wording.ts";

const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge"].flatMap((name) =>
  ["", "~"].map((root) => `${root}/Applications/${name}.app/Contents/MacOS/${name}`),
);
const BROWSERS = [
  ...["google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge"],
  ...["/snap/bin/chromium", ...MAC_APPS],
];
const INSTALL =
  process.platform === "darwin" ? "brew install --cask google-chrome" : "sudo apt install chromium";
const LIMIT_MS = 30_000;

export function openBrowser(
  configured: string | undefined,
  env: Record<string, string>,
  limitMs = LIMIT_MS,
): CapturePage {
  return async (visit, signal) => {
    const names = configured ? [configured] : BROWSERS;
    const path = names.map((name) => findProgram(name, env)).find(Boolean);
    if (!path) throw failure((it) => (configured ? it.missingAt(configured) : it.missing(INSTALL)));
    const barrier = visit.reaches && (await openBarrier(visit.reaches));
    let browser: Browser | undefined;

    async function inTime<Result>(work: Promise<Result>, ms: number): Promise<Result> {
      let giveUp: (reason: unknown) => void = () => {};
      const timer = setTimeout(() => giveUp(failure((it) => it.late(ms / 1000))), ms);
      const abort = (): void => giveUp(signal.reason);
      try {
        return await new Promise((resolve, reject) => {
          giveUp = reject;
          work.then(resolve, reject);
          signal.throwIfAborted();
          signal.addEventListener("abort", abort);
        });
      } finally {
        clearTimeout(timer);
        signal.removeEventListener("abort", abort);
      }
    }

    try {
      browser = await launch(path, ["--disable-quic", ...(barrier?.flags ?? [])], env);
      const started = browser.send("Browser.getVersion").catch((error) => {
        throw failure((it) => it.broken(path, reasonOf(error)));
      });
      await inTime(started, LIMIT_MS);
      const captured = capture(browser, visit).catch((error) => {
        throw error instanceof WordedError ? error : failure((it) => it.failed(reasonOf(error)));
      });
      return await inTime(captured, limitMs);
    } finally {
      // With its proxy gone, the browser reaches no more than with it.
      barrier?.close();
      await browser?.close();
    }
  };
}
