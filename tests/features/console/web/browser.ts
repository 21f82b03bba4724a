// Real Chromium, and a page of the console in it.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Locator } from "playwright-core";

export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1200, height: 800 } };
export const VIEWS = [
  ...["chat", "overview", "runs", "runs/1", "rules", "tasks"],
  ...["memory", "memory/history", "memory/todo%2Finbox.md", "memory/skills%2Flearn%2FSKILL.md"],
];

export function launch(...args: string[]) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((it) => join(it, "chromium"));
  const executablePath = onPath.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, and put `chromium` on PATH.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...args] });
}

/** `faults` collects what the page throws, what its policy blocks, and requests to other hosts. */
export async function open(browser: Browser, url: string, options: BrowserContextOptions) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (it) => /Content.Security.Policy/i.test(it.text()) && faults.push(it.text()));
  page.on("request", (it) => {
    if (new URL(it.url()).origin !== new URL(url).origin) faults.push(it.url());
  });
  await page.goto(url);
  const message = (text: string | RegExp) => page.locator(".message", { hasText: text }).last();
  return Object.assign(page, {
    faults,
    message,
    /** Waits for a final answer, which has a footer. */
    answered: (text: string) => message(text).locator("footer", { hasText: "$" }).waitFor(),
    button: (name: string) => page.getByRole("button", { name, exact: true }).last(),
    async say(text: string) {
      await page.locator(".composer textarea").fill(text);
      await page.locator(".composer [type=submit]").click();
      await page.waitForFunction(() => !document.querySelector("textarea")?.value);
    },
    /** Taps one spot twice, 300 ms apart, whatever is there by then. */
    async tapTwice(control: Locator) {
      await control.click({ trial: true });
      await control.evaluate(async (it) => {
        const { x, y, width, height } = it.getBoundingClientRect();
        const tap = () =>
          document
            .elementFromPoint(x + width / 2, y + height / 2)
            ?.closest("button")
            ?.click();
        tap();
        await new Promise((resolve) => setTimeout(resolve, 300));
        tap();
      });
    },
    /** Opens a view, and waits until all of it has loaded. */
    async show(view: string) {
      await page.evaluate(async (hash) => {
        location.hash = hash;
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      }, `#/${view}`);
      await page.locator(`nav [aria-current=page][href="#/${view.split("/")[0]}"]`).waitFor();
      await page.waitForFunction(() => !document.querySelector(".loading"));
    },
  });
}

export type Page = Awaited<ReturnType<typeof open>>;
