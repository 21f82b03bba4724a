// Real Chromium, and a page of the console in it.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser, BrowserContextOptions, Locator, Page as Tab } from "playwright-core";
import { chromium } from "playwright-core";
import { SETTLE_MS } from "../../../../features/console/page/steady.ts";

declare global {
  function pass(ms: number): void;
}

export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
export const DESKTOP = { viewport: { width: 1200, height: 800 } };
export const VIEWS = [
  ...["chat", "overview", "runs", "runs/1", "rules", "tasks"],
  ...["memory", "memory/history", "memory/todo%2Finbox.md", "memory/skills%2Flearn%2FSKILL.md"],
];

/** No toolbar to paint, and no new process for each gateway's port. */
const THRIFTY = [
  "--disable-gpu",
  "--in-process-gpu",
  "--kiosk",
  "--disable-site-isolation-trials",
  "--renderer-process-limit=1",
];

export function launch(...args: string[]) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((it) => join(it, "chromium"));
  const executablePath = onPath.find(existsSync);
  if (!executablePath) throw new Error("Install Chromium, and put `chromium` on PATH.");
  return chromium.launch({ executablePath, args: [...THRIFTY, "--disable-quic", ...args] });
}

/** The page's timeouts stand still until `pass` moves them, but for those of a frame or two. */
function holdTimeouts() {
  const { setTimeout: set, clearTimeout: clear } = window;
  const held = new Map<number, { left: number; fire(): void }>();
  let id = 0;
  Object.assign(window, {
    setTimeout(fire: () => void, left = 0) {
      if (left <= 100) return set(fire, left);
      held.set(--id, { left, fire });
      return id;
    },
    clearTimeout: (timer: number) => held.delete(timer) || clear(timer),
    pass(ms: number) {
      for (const [timer, it] of [...held]) {
        it.left -= ms;
        if (it.left <= 0 && held.delete(timer)) it.fire();
      }
    },
  });
}

/** Says whether it was tapped. Looking and tapping are one step, so nothing can move between them. */
async function tapOnceSteady(control: HTMLElement, settle: number) {
  control.scrollIntoView({ block: "nearest", inline: "nearest" });
  await new Promise(requestAnimationFrame);
  pass(settle);
  await new Promise(requestAnimationFrame);
  const { x, y, width, height } = control.getBoundingClientRect();
  const isOnTop = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  if (!isOnTop || control.matches(":disabled, [aria-disabled]")) return false;
  control.click();
  return true;
}

export async function newTab(browser: Browser, options: BrowserContextOptions) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  context.setDefaultTimeout(60_000);
  await context.addInitScript(holdTimeouts);
  return context.newPage();
}

/** `faults` collects what the page throws, what its policy blocks, and requests to other hosts. */
export async function open(page: Tab, url: string) {
  const address = new URL(url);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (it) => /Content.Security.Policy/i.test(it.text()) && faults.push(it.text()));
  page.on("request", (it) => new URL(it.url()).origin !== address.origin && faults.push(it.url()));
  await page.goto(url);
  const message = (text: string | RegExp) => page.locator(".message", { hasText: text }).last();
  const button = (name: string, within: Locator | typeof page = page) =>
    within.getByRole("button", { name, exact: true }).last();
  /** Lets time pass in the page until `control` shows. */
  async function passUntil(control: Locator, ms: number) {
    for (const end = Date.now() + 60_000; Date.now() < end; ) {
      await page.evaluate((it) => pass(it), ms);
      const found = control.waitFor({ timeout: 250 }).then(() => true);
      if (await found.catch(() => false)) return;
    }
    throw new Error(`Waited for ${control}.`);
  }
  async function press(name: string | Locator, within?: Locator) {
    const control = typeof name === "string" ? button(name, within) : name;
    for (const end = Date.now() + 60_000; !(await control.evaluate(tapOnceSteady, SETTLE_MS)); ) {
      if (Date.now() > end) throw new Error(`${control} takes no tap.`);
      // One that is sending waits for the gateway, and not for time.
      await control.and(page.locator(":enabled")).waitFor();
    }
  }
  return Object.assign(page, {
    address,
    faults,
    message,
    button,
    press,
    passUntil,
    connected: () => page.locator("header .good").waitFor(),
    /** Waits for a final answer, which has a footer. */
    answered: (text: string) => message(text).locator("footer", { hasText: "$" }).waitFor(),
    async say(text: string) {
      await page.locator(".composer textarea").fill(text);
      await press(page.locator(".composer [type=submit]"));
      await page.waitForFunction(() => !document.querySelector("textarea")?.value, 0, {
        polling: 100,
      });
    },
    /** The second tap of a double tap, 300 ms after the first. Says whether it called the gateway. */
    tapAgain: (control: Locator) =>
      control.evaluate(async (it: HTMLElement) => {
        pass(300);
        await new Promise(requestAnimationFrame);
        const { fetch } = window;
        let hasCalled = false;
        window.fetch = (...call) => {
          hasCalled = true;
          return fetch(...call);
        };
        it.click();
        window.fetch = fetch;
        return hasCalled;
      }),
    /** Opens a view, and waits until all of it has loaded. */
    async show(view: string) {
      await page.evaluate(async (hash) => {
        location.hash = hash;
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      }, `#/${view}`);
      await page.locator(`nav [aria-current=page][href="#/${view.split("/")[0]}"]`).waitFor();
      await page.waitForFunction(() => !document.querySelector(".loading"), 0, { polling: 100 });
    },
  });
}

export type Page = Awaited<ReturnType<typeof open>>;
