// Makes docs/console.png. Given a folder, it also saves sheets of every view there.
import { join } from "node:path";
import { createHome, locateHome } from "../../../../adapters/host/home/index.ts";
import { testKernel } from "../../../support/kernel.ts";
import { bash, CHECKOUT, say } from "../../../support/world.ts";
import { DESKTOP, launch, newTab, open, type Page, PHONE, VIEWS } from "./browser.ts";
import { addNotes, addTasks, createSample, recordMonth } from "./sample.ts";

const CAUSE = `\`/orders\` runs one query for each row. With a join:

| | Before | After |
|---|--:|--:|
| Queries | 201 | 2 |
| Time | 1.9 s | 84 ms |

All 48 tests pass.`;
const ask = [{ title: "Ship the fix?", text: "It changes one query.", options: ["Ship", "Wait"] }];
const QUESTION = `\`\`\`spotter\n${JSON.stringify({ ask })}\n\`\`\``;

const [folder] = process.argv.slice(2);
const [world, browser] = await Promise.all([createSample(), launch()]);

const shot = async (page: Page) => (await page.screenshot()).toString("base64");

async function tile(pictures: string[], each: number | undefined, width: number, path: string) {
  const frame = await browser.newPage({ viewport: { width, height: 796 } });
  await frame.setContent(`
    <body style="display: flex; flex-wrap: wrap; gap: 24px; margin: 0; padding: 7px">
      <style>img { width: ${each ? `${each}px` : "auto"}; border: 1px solid #8886; border-radius: 16px }</style>
      ${pictures.map((it) => `<img src="data:image/png;base64,${it}">`).join("")}`);
  await frame.screenshot({ path, omitBackground: true, fullPage: true });
}

try {
  const home = locateHome(world.env);
  createHome(home);
  const { kernel, database, clock } = testKernel(home.ledger);
  clock.now = Date.now() - 3_600_000;
  recordMonth(kernel);
  database.close();
  await world.start();
  const { url } = await world.request("console.address");
  const low = (width: number) => ({ viewport: { width, height: 780 } });
  const phone = await open(
    await newTab(browser, { ...PHONE, ...low(390), colorScheme: "dark" }),
    url,
  );
  const desktop = await open(await newTab(browser, { ...DESKTOP, ...low(1104) }), url);
  world.model.when(
    "orders page",
    bash("for name in orders items users; do seq 30 > $name.sql; done"),
    say(`${CAUSE}\n\n${QUESTION}`),
  );
  await world.request("events.emit", { type: "night" });
  await phone.say("Why is the orders page slow?");
  await phone.button("Ship").waitFor();
  await world.until("the rule to fail", async () => (await world.request("inbox.list")).items[1]);

  await desktop.show("overview");
  await desktop.getByText("No space left").waitFor();
  // Health names the workspace's folder.
  await desktop.getByRole("region", { name: "Health" }).evaluate((card) => card.remove());
  const pair = await Promise.all([desktop, phone].map(shot));
  await tile(pair, undefined, 1536, join(CHECKOUT, "docs/console.png"));

  if (folder) {
    await Promise.all([addNotes(world), addTasks(world), phone.say("/diff")]);
    await phone.setViewportSize(PHONE.viewport);
    const save = async (name: string, page: Page, language: string, isDark: boolean) => {
      await page.emulateMedia({ colorScheme: isDark ? "dark" : "light" });
      await page.evaluate((it) => localStorage.setItem("spotter.language", it), language);
      await page.reload();
      await page.connected();
      const sheet: string[] = [];
      for (const view of VIEWS) sheet.push(await page.show(view).then(() => shot(page)));
      await page.show("chat");
      await page.locator(".prose + .enclosure").last().click();
      await page.locator("dialog summary").first().click();
      sheet.push(await shot(page));
      await tile(sheet, page === phone ? 301 : 636, 1980, join(folder, `${name}-${language}.png`));
    };
    for (const language of ["en", "zh"]) {
      const isDark = language === "zh";
      await Promise.all([
        save("phone", phone, language, isDark),
        save("desktop", desktop, language, !isDark),
      ]);
    }
  }
} finally {
  await Promise.all([browser.close(), world.close()]);
}
