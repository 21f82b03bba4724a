import fs from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Page, PHONE, VIEWS } from "../browser.ts";
import { rules } from "../sample.ts";
import { desktop, hasBrowser, phone, withWork, world } from "./stage.ts";

describe.runIf(hasBrowser)("the views", () => {
  beforeAll(withWork);
  const card = (name: string) => desktop.getByRole("region", { name, exact: true });

  test("the overview has what needs me, both charts and health", async () => {
    await desktop.show("overview");
    await card("Needs you").getByText("No space left").waitFor();
    expect(await card("Cost").locator(".mark").count()).toBe(30);
    expect(await card("Self-check score").locator("strong").innerText()).toBe("9/10");
    await card("Self-check score").getByRole("slider").press("Home");
    await card("Self-check score").getByText("5/10").waitFor();
    const spots = await card("Self-check score")
      .locator(".mark")
      .evaluateAll((all) => all.map((it) => it.getBBox().x));
    expect([spots[3] - spots[2], spots[4] - spots[3]]).toEqual([1, 8]);
    expect(await card("Health").innerText()).toMatch(/console: connected/);
  });

  const need = (text: string) => desktop.locator(".need", { hasText: text });
  const press = (within, name: string) => within.getByRole("button", { name, exact: true }).click();

  test("a failed task needs me until it is dismissed", async () => {
    await desktop.show("overview");
    await need("Translate the menu")
      .getByRole("link", { name: /^Run #/ })
      .waitFor();
    await press(need("Translate the menu"), "Dismiss");
    await need("Translate the menu").waitFor({ state: "detached" });
  });

  test("a rule that paused itself counts once, says so and resumes; its retry reports here", async () => {
    const [run] = (await world.request("events.emit", { type: "sync" })).runs;
    await desktop.show("rules");
    await card("sync").getByText("It paused itself").waitFor();
    await desktop.show("overview");
    await need("paused itself").waitFor();
    expect(await need("sync").count()).toBe(1);
    expect(await need("sync").innerText()).toContain("Disk offline");
    await press(need("sync"), "Resume");
    await desktop.message(/sync.*resumed|resumed.*sync/i).waitFor();

    world.write("synced", "");
    await desktop.show(`runs/${run}`);
    await desktop.button("Retry").click();
    await desktop.message("The retry worked: sync").waitFor();
    await desktop.show(`runs/${run}`);
    await desktop.getByText("It goes on in run").waitFor();
    await expect.poll(() => desktop.button("Retry").count()).toBe(0);
  });

  test("a run is found, and shows what was asked and printed, and its cause in words", async () => {
    await desktop.show("runs");
    const rows = desktop.locator(".page:not([inert]) a.row");
    await desktop.getByLabel("Search runs").fill("LEFT space");
    await expect
      .poll(() => rows.allInnerTexts())
      .toEqual([expect.stringContaining("nightly-backup")]);
    await rows.click();
    const pane = () => desktop.locator(".page:not([inert]) .detail").innerText();
    await expect
      .poll(pane)
      .toMatch(/Command\s+echo 'No space.*went wrong.*No space left.*A program reported night/s);
    expect(await pane()).not.toMatch(/Event e\d/);
    await desktop.getByLabel("Which runs").selectOption("Chat");
    await desktop.getByText("Nothing matches.").waitFor();
    await desktop.getByLabel("Search runs").fill("");
    await desktop.getByLabel("Which runs").selectOption("All");
    await desktop.show("runs/9999");
    await desktop.getByText("The ledger has no such run").waitFor();
  });

  test("earlier runs follow without a gap, and going back finds the place", async () => {
    await phone.show("runs");
    const list = phone.locator(".page:not([inert]) .list");
    await list.getByRole("button", { name: "Show earlier" }).tap();
    const ids = () =>
      list.locator("a.row").evaluateAll((all) => all.map((it) => Number(it.hash.slice(7))));
    await expect
      .poll(ids)
      .toEqual((await world.request("runs.list", { limit: 100 })).map(({ id }) => id));
    const row = list.locator("a.row").nth(49);
    const place = await row.boundingBox();
    expect(place?.y).toBeGreaterThan(0);
    expect(place?.y).toBeLessThan(PHONE.viewport.height);
    await row.tap();
    await phone.locator(".back:visible").tap();
    await row.waitFor();
    expect(await row.boundingBox()).toEqual(place);
  });

  test("a rule shows its next times and who paused it, also while the file is broken", async () => {
    await desktop.show("rules");
    const next = await card("morning").locator("time").first().getAttribute("datetime");
    expect(next).toMatch(/-01-01T09:00/);
    await press(card("morning"), "Pause");
    await card("morning").getByText("You paused it.").waitFor();
    const reload = () => world.request("rules.command", { args: "reload" });
    fs.writeFileSync(join(world.home, "rules.json"), "{");
    await reload();
    await desktop.getByText("from before its last edit, stay in force").waitFor();
    await card("morning").waitFor();
    world.setRules(rules);
    await reload();
    await desktop.getByText("stay in force").waitFor({ state: "detached" });
  });

  test("a task's card gives its reason and its failed run, tries again and is dropped", async () => {
    const task = (title: string) => desktop.locator(".board li", { hasText: title });
    await desktop.show("tasks");
    expect(await card("Waiting").innerText()).toContain("Remove the old checkout");
    expect(await task("release notes").innerText()).toContain("test -s NOTES.md");
    await card("Deliveries").getByText("Needs approval").waitFor();
    await task("Translate the menu").getByRole("link").click();
    await desktop.locator(".detail:visible", { hasText: "No dictionary" }).waitFor();
    expect(await desktop.button("Retry").count()).toBe(0);

    await desktop.show("tasks");
    expect(await task("payment").innerText()).toContain("false");
    await press(task("payment"), "Try again");
    await card("Needs you").getByText("2 tries").waitFor();
    await press(task("payment"), "Drop");
    await task("payment").getByText("Dropped").waitFor();
    await press(task("Translate the menu"), "Try again");
    await expect.poll(() => task("No dictionary").count()).toBe(2);
    expect(await task("No dictionary").getByText("Try again").count()).toBe(1);
  });

  test("memory is searched, edited without overwriting a newer text, and reverted", async () => {
    const path = "memory/long/MEMORY.md";
    await desktop.show("memory");
    await desktop.getByRole("searchbox").fill("TUESDAYS shop");
    await desktop.getByRole("link", { name: /released on Tuesdays/ }).click();
    await desktop.getByRole("searchbox").fill("");
    await desktop.locator(".diff .added", { hasText: "Tuesdays" }).waitFor();
    await desktop.button("Edit").click();
    await desktop.locator(".editor").fill("- Releases are on Mondays.\n");
    const newer = `${world.read(path)}- The bank closes at five.\n`;
    await desktop.route("**/api/ask", (route) => {
      if (route.request().postData()?.includes("memory.write")) world.write(path, newer);
      return route.continue();
    });
    onTestFinished(() => desktop.unrouteAll({ behavior: "ignoreErrors" }));
    await desktop.button("Save").click();
    await desktop.getByText("nothing was saved").waitFor();
    expect(world.read(path)).toBe(newer);
    await desktop.button("Replace it with mine").click();
    const change = desktop.locator(".change", { hasText: "Edit MEMORY.md" });
    await change.locator(".added", { hasText: "Mondays" }).waitFor();
    await press(change, "Revert");
    await expect.poll(() => world.read(path)).toBe(newer);
  });

  test("a to-do is ticked", async () => {
    await phone.show("memory/todo%2Finbox.md");
    await phone.getByRole("checkbox", { name: "Call the bank" }).tap();
    await phone.getByRole("checkbox", { name: "Call the bank", checked: true }).waitFor();
    expect(world.read("todo/inbox.md")).toMatch(/\[ \] Renew.*\[x\] Call the bank/s);
  });

  test("every view fits 320 px and a desktop, and every control is named, whole and large", async () => {
    await phone.setViewportSize({ width: 320, height: 640 });
    onTestFinished(() => phone.setViewportSize(PHONE.viewport));
    async function inspect(page: Page) {
      const found: string[] = [];
      for (const view of VIEWS) {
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
    expect(await Promise.all([phone, desktop].map(inspect))).toEqual([[], []]);
  });

  test("light and dark follow the device", async () => {
    const brightness = (page: Page) =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    expect(await brightness(phone)).toBeLessThan(50);
    expect(await brightness(desktop)).toBeGreaterThan(200);
  });

  test("the keyboard alone opens a run", async () => {
    const { keyboard } = desktop;
    async function tabTo(selector: string) {
      for (let tabs = 0; (await desktop.locator(`${selector}:focus`).count()) === 0; tabs++) {
        expect(tabs, selector).toBeLessThan(30);
        await keyboard.press("Tab");
      }
      await keyboard.press("Enter");
    }
    await desktop.show("chat");
    await desktop.locator("textarea:focus").waitFor();
    await desktop.locator("nav a").first().focus();
    await tabTo('nav a[href="#/runs"]');
    await desktop.locator("a.row:visible").first().waitFor();
    await tabTo("a.row");
    await desktop.locator(".detail:focus .chain").waitFor();
  });

  test("the page, the views and the chat change language together", async () => {
    await phone.show("runs/1");
    await phone.button("中文").tap();
    await phone.getByRole("region", { name: "运行 #1" }).getByText("完成").waitFor();
    await phone.reload();
    await phone.getByRole("link", { name: "对话" }).tap();
    await expect.poll(() => phone.locator("html").getAttribute("lang")).toBe("zh");
    await phone.say("/usage");
    await phone.message("最近 7 天").waitFor();
    await phone.button("English").tap();
  });
});
