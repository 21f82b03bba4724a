// Makes docs/console.png. Given a folder, it saves every view there instead, at both sizes.
import { join } from "node:path";
import { bash, CHECKOUT, say } from "../../../support/world.ts";
import { DESKTOP, launch, open, PHONE, VIEWS } from "./browser.ts";
import { addWork, createSample } from "./sample.ts";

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
try {
  const { url } = await world.request("console.address");
  const low = (width: number) => (folder ? {} : { viewport: { width, height: 648 } });
  const phone = await open(browser, url, { ...PHONE, ...low(390), colorScheme: "dark" });
  const desktop = await open(browser, url, { ...DESKTOP, ...low(1104) });
  world.model.when("orders page", bash("ls"), say(`${CAUSE}\n\n${QUESTION}`));
  await world.request("events.emit", { type: "night" });
  await phone.say("Why is the orders page slow?");
  await phone.button("Ship").waitFor();
  await world.until("the rule to fail", async () => (await world.request("inbox.list")).items[1]);

  if (folder) {
    await addWork(world);
    for (const [size, page] of Object.entries({ phone, desktop })) {
      for (const [index, view] of VIEWS.entries()) {
        await page.show(view);
        await page.screenshot({ path: join(folder, `${size}-${index}.png`) });
      }
    }
  } else {
    await desktop.show("overview");
    await desktop.getByText("No space left").waitFor();
    // Health names the workspace's folder.
    await desktop.getByRole("region", { name: "Health" }).evaluate((card) => card.remove());
    const [wide, narrow] = await Promise.all(
      [desktop, phone].map(async (page) => (await page.screenshot()).toString("base64")),
    );
    const frame = await browser.newPage({ viewport: { width: 1536, height: 664 } });
    await frame.setContent(`
      <body style="display: flex; gap: 24px; margin: 0; padding: 7px">
        <style>img { height: 648px; border: 1px solid #8886; border-radius: 16px }</style>
        <img src="data:image/png;base64,${wide}"><img src="data:image/png;base64,${narrow}">`);
    await frame.screenshot({ path: join(CHECKOUT, "docs/console.png"), omitBackground: true });
  }
} finally {
  await Promise.all([browser.close(), world.close()]);
}
