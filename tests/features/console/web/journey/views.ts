import fs from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { makeRepository } from "../../../../support/repository.ts";
import { bash, call, script } from "../../../../support/world.ts";
import { type Page, PHONE, VIEWS } from "../browser.ts";
import { addFailingTask, addNotes, addTasks, recordMonth, rules, use } from "../sample.ts";
import { hasBrowser, poll, test } from "./stage.ts";

const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const need = (page: Page, text: string) => page.locator(".need", { hasText: text });
const task = (page: Page, title: string) => page.locator(".board li", { hasText: title });

const NARROW = { width: 320, height: 640 };

/** What overflows, and each control that has no name, is small or breaks a word. */
async function flawsIn(page: Page, views: string[]) {
  const found: string[] = [];
  for (const view of views) {
    await page.show(view);
    const flaws = await page.evaluate(() => {
      const all = (selector: string) =>
        [...document.querySelectorAll<HTMLElement>(selector)].filter((it) =>
          it.checkVisibility({ visibilityProperty: true }),
        );
      const controls = all("a:not(.prose *), button, summary, select, textarea, input");
      const breaksWord = ({ lastChild: label }: HTMLElement) =>
        label instanceof Text &&
        [...label.data.matchAll(/\w+/g)].some(({ 0: word, index }) => {
          const range = new Range();
          range.setStart(label, index);
          range.setEnd(label, index + word.length);
          return range.getClientRects().length > 1;
        });
      return [
        ...all("html, header, nav, .page, .scroller, .card").filter(
          (it) => it.scrollWidth > it.clientWidth,
        ),
        ...controls.filter(
          (it) => !(it.textContent?.trim() || it.ariaLabel || it.querySelector("[alt]")),
        ),
        ...controls.filter((it) => Math.min(it.offsetWidth, it.offsetHeight) < 44),
        ...all("button, nav a, h1, .badge").filter(breaksWord),
        ...all(".problem"),
      ].map((it) => it.outerHTML.slice(0, 200));
    });
    found.push(...flaws.map((it) => `${view}: ${it}`));
  }
  return found;
}

describe.runIf(hasBrowser)("the views", () => {
  test("the overview has what needs me, both charts and health", async ({ world, desktop }) => {
    world.kernel.transaction(() => recordMonth(world.kernel));
    await world.request("events.emit", { type: "night" });
    await desktop.show("overview");
    await card(desktop, "Needs you").getByText("No space left").waitFor();
    expect(await card(desktop, "Cost").locator(".mark").count()).toBe(30);
    expect(await card(desktop, "Self-check score").locator("strong").innerText()).toBe("9/10");
    await card(desktop, "Self-check score").getByRole("slider").press("Home");
    await card(desktop, "Self-check score").getByText("5/10").waitFor();
    const spots = await card(desktop, "Self-check score")
      .locator(".mark")
      .evaluateAll((all) => all.map((it) => it.getBBox().x));
    expect([spots[3] - spots[2], spots[4] - spots[3]]).toEqual([1, 8]);
    expect(await card(desktop, "Health").innerText()).toMatch(/console: connected/);
  });

  test("a failed task needs me until it is dismissed", async ({ world, desktop }) => {
    await addFailingTask(world);
    await desktop.show("overview");
    await need(desktop, "Translate the menu")
      .getByRole("link", { name: /^Run #/ })
      .waitFor();
    await desktop.press("Dismiss", need(desktop, "Translate the menu"));
    await need(desktop, "Translate the menu").waitFor({ state: "detached" });
  });

  test("two tasks that ask the same thing read differently", async ({ world, phone }) => {
    const goal = script(bash("npm test"));
    const titles = ["Add an index", "翻译菜单"];
    for (const title of titles) await use(world, "delegate", { title, goal });
    await phone.show("tasks");
    await poll(() => card(phone, "Needs you").getByText("Answer").count()).toBe(2);
    await phone.show("overview");
    for (const title of titles) {
      await need(phone, title).getByText("npm test").waitFor();
      await need(phone, title)
        .getByRole("link", { name: /^Run #/ })
        .waitFor();
    }
  });

  test("a rule that paused itself counts once, says so and resumes; its retry reports here", async ({
    world,
    desktop,
  }) => {
    const [run] = (await world.request("events.emit", { type: "sync" })).runs;
    await desktop.show("rules");
    await card(desktop, "sync").getByText("It paused itself").waitFor();
    await desktop.show("overview");
    await need(desktop, "paused itself").waitFor();
    expect(await need(desktop, "sync").count()).toBe(1);
    expect(await need(desktop, "sync").innerText()).toContain("Disk offline");
    await desktop.press("Resume", need(desktop, "sync"));
    await desktop.message(/sync.*resumed|resumed.*sync/i).waitFor();

    world.write("synced", "");
    await desktop.show(`runs/${run}`);
    await desktop.press("Retry");
    await desktop.message("The retry worked: sync").waitFor();
    await desktop.show(`runs/${run}`);
    await desktop.getByText("It goes on in run").waitFor();
    await poll(() => desktop.button("Retry").count()).toBe(0);
  });

  test("a run is found, and shows what was asked and printed, and its cause in words", async ({
    world,
    desktop,
  }) => {
    world.kernel.transaction(() => recordMonth(world.kernel));
    await world.request("events.emit", { type: "night" });
    await world.idle();
    await desktop.show("runs");
    const rows = desktop.locator(".page:not([inert]) a.row");
    await desktop.getByLabel("Search runs").fill("LEFT space");
    await poll(() => rows.allInnerTexts()).toEqual([expect.stringContaining("nightly-backup")]);
    await rows.click();
    const pane = () => desktop.locator(".page:not([inert]) .detail").innerText();
    await poll(pane).toMatch(
      /Command\s+echo 'No space.*went wrong.*No space left.*A program reported night/s,
    );
    expect(await pane()).not.toMatch(/Event e\d/);
    await desktop.getByLabel("Which runs").selectOption("Chat");
    await desktop.getByText("Nothing matches.").waitFor();
    await desktop.getByLabel("Search runs").fill("");
    await desktop.getByLabel("Which runs").selectOption("All");
    await desktop.show("runs/9999");
    await desktop.getByText("The ledger has no such run").waitFor();
  });

  test("earlier runs follow without a gap, and going back finds the place", async ({
    world,
    phone,
  }) => {
    world.kernel.transaction(() => recordMonth(world.kernel));
    await phone.show("runs");
    const list = phone.locator(".page:not([inert]) .list");
    await list.getByRole("button", { name: "Show earlier" }).tap();
    const ids = () =>
      list.locator("a.row").evaluateAll((all) => all.map((it) => Number(it.hash.slice(7))));
    await poll(ids).toEqual((await world.request("runs.list", { limit: 100 })).map(({ id }) => id));
    const row = list.locator("a.row").nth(49);
    const place = await row.boundingBox();
    expect(place?.y).toBeGreaterThan(0);
    expect(place?.y).toBeLessThan(PHONE.viewport.height);
    await row.tap();
    await phone.locator(".back:visible").tap();
    await row.waitFor();
    expect(await row.boundingBox()).toEqual(place);
  });

  test("a rule shows its next times and who paused it, also while the file is broken", async ({
    world,
    desktop,
  }) => {
    await desktop.show("rules");
    const next = await card(desktop, "morning").locator("time").first().getAttribute("datetime");
    expect(next).toMatch(/-01-01T09:00/);
    await desktop.press("Pause", card(desktop, "morning"));
    await card(desktop, "morning").getByText("You paused it.").waitFor();
    await desktop.show("chat");
    await desktop.say(script(call("rule", { action: "pause", name: "errors" })));
    await desktop.show("rules");
    await card(desktop, "errors").getByText("The agent paused it. Run #1").waitFor();
    const reload = () => world.request("rules.command", { args: "reload" });
    fs.writeFileSync(join(world.home, "rules.json"), "{");
    await reload();
    await desktop.getByText("from before its last edit, stay in force").waitFor();
    await card(desktop, "morning").waitFor();
    world.setRules(rules);
    await reload();
    await desktop.getByText("stay in force").waitFor({ state: "detached" });
  });

  test("a task's card gives its reason and its failed run, tries again and is dropped", async ({
    world,
    phone,
  }) => {
    await addTasks(world);
    await phone.setViewportSize(NARROW);
    await phone.show("tasks");
    expect(await card(phone, "Waiting").innerText()).toContain("Remove the old checkout");
    expect(await task(phone, "release notes").innerText()).toContain("test -s NOTES.md");
    await card(phone, "Deliveries").getByText("Needs approval").waitFor();
    await phone.button("Answer", card(phone, "Needs you")).waitFor();
    expect(await flawsIn(phone, ["chat", "overview", "tasks"])).toEqual([]);
    await task(phone, "Translate the menu").getByRole("link").click();
    await phone.locator(".detail:visible", { hasText: "No dictionary" }).waitFor();
    expect(await phone.button("Retry").count()).toBe(0);

    await phone.show("tasks");
    expect(await task(phone, "payment").innerText()).toContain("false");
    await phone.press("Try again", task(phone, "payment"));
    await card(phone, "Needs you").getByText("2 tries").waitFor();
    await phone.press("Drop", task(phone, "payment"));
    await task(phone, "payment").getByText("Dropped").waitFor();
  });

  test("Try again on a failed task brings back the task that it blocked", async ({
    world,
    phone,
  }) => {
    const goal = "RUN until test -e begin; do sleep 0.1; done; cat words";
    const shop = makeRepository(join(world.root, "shop"));
    await use(world, "delegate", { title: "Translate the menu", goal, profile: "sh" });
    const cards = {
      title: "Print the cards",
      goal: "RUN echo A > cards; echo Printed",
      verify: "true",
    };
    await use(world, "plan", {
      project: shop.path,
      tasks: [{ ...cards, profile: "sh", after: [1] }],
    });
    world.write("begin", "");
    await phone.show("tasks");
    await task(phone, "Print the cards").getByText("Blocked", { exact: true }).waitFor();
    world.write("words", "Translated");
    await phone.press("Try again");
    await task(phone, "Print the cards").getByText("Done", { exact: true }).waitFor();
    expect(await phone.button("Try again").count()).toBe(0);
  });

  test("memory is searched, edited without overwriting a newer text, and reverted", async ({
    world,
    desktop,
  }) => {
    await addNotes(world);
    const path = "memory/long/MEMORY.md";
    await desktop.show("memory");
    await desktop.getByRole("searchbox").fill("TUESDAYS shop");
    await desktop.getByRole("link", { name: /released on Tuesdays/ }).click();
    await desktop.getByRole("searchbox").fill("");
    await desktop.locator(".diff .added", { hasText: "Tuesdays" }).waitFor();
    await desktop.press("Edit");
    await desktop.locator(".editor").fill("- Releases are on Mondays.\n");
    // A phone closes an app that is out of sight.
    await desktop.evaluate(() => sessionStorage.clear());
    await desktop.reload();
    const newer = `${world.read(path)}- The bank closes at five.\n`;
    await desktop.route("**/api/ask", (route) => {
      if (route.request().postData()?.includes("memory.write")) world.write(path, newer);
      return route.continue();
    });
    await desktop.press("Save");
    await desktop.getByText("nothing was saved").waitFor();
    expect(world.read(path)).toBe(newer);
    await desktop.press("Replace it with mine");
    const change = desktop.locator(".change", { hasText: "Edit MEMORY.md" });
    await change.locator(".added", { hasText: "Mondays" }).waitFor();
    await desktop.press("Revert", change);
    await poll(() => world.read(path)).toBe(newer);
    await change.getByText("Reverted", { exact: true }).waitFor();
  });

  test("a to-do is ticked", async ({ world, phone }) => {
    await addNotes(world);
    await phone.show("memory/todo%2Finbox.md");
    await phone.press(phone.getByRole("checkbox", { name: "Call the bank" }));
    await phone.getByRole("checkbox", { name: "Call the bank", checked: true }).waitFor();
    expect(world.read("todo/inbox.md")).toMatch(/\[ \] Renew.*\[x\] Call the bank/s);
  });

  test("every view fits 320 px and a desktop, light or dark, with named, whole and large controls", async ({
    world,
    phone,
    desktop,
  }) => {
    world.kernel.transaction(() => recordMonth(world.kernel));
    await world.request("events.emit", { type: "night" });
    await addNotes(world);
    await addFailingTask(world);
    await phone.say("/help");
    await phone.setViewportSize(NARROW);
    expect(await Promise.all([phone, desktop].map((it) => flawsIn(it, VIEWS)))).toEqual([[], []]);

    const brightness = (page: Page) =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await brightness(phone)).toBeLessThan(50);
    expect(await brightness(desktop)).toBeGreaterThan(200);
  });

  test("the keyboard alone opens a run", async ({ world, desktop }) => {
    await world.request("events.emit", { type: "night" });
    const { keyboard } = desktop;
    async function tabTo(selector: string) {
      for (let tabs = 0; (await desktop.locator(`${selector}:focus`).count()) === 0; tabs++) {
        expect(tabs, selector).toBeLessThan(30);
        await keyboard.press("Tab");
      }
      await keyboard.press("Enter");
    }
    await desktop.locator("textarea:focus").waitFor();
    await desktop.locator("nav a").first().focus();
    await tabTo('nav a[href="#/runs"]');
    await desktop.locator("a.row:visible").first().waitFor();
    await tabTo("a.row");
    await desktop.locator(".detail:focus .chain").waitFor();
  });

  test("the page, the views and the chat change language together", async ({ world, phone }) => {
    await world.request("events.emit", { type: "count" });
    await phone.show("runs/1");
    await phone.press("中文");
    await phone.getByRole("region", { name: "运行 #1" }).getByText("完成").waitFor();
    await phone.reload();
    await phone.getByRole("link", { name: "对话" }).tap();
    await poll(() => phone.locator("html").getAttribute("lang")).toBe("zh");
    await phone.say("/usage");
    await phone.message("今天").waitFor();
  });
});
