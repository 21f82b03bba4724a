import { readFileSync, writeFileSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../support/world.ts";

test("a mistyped token and a reboot leave a bot that answers and says why", async () => {
  const w = await createWorld({ start: false });
  onTestFinished(() => w.close());
  const token = w.env.TELEGRAM_BOT_TOKEN;
  delete w.env.TELEGRAM_BOT_TOKEN;
  const settle = (value) => writeFileSync(join(w.home, ".env"), `TELEGRAM_BOT_TOKEN=${value}\n`);
  const good = () => JSON.parse(readFileSync(join(w.home, "state/good-settings.json"), "utf8"));
  await mkdir(w.home, { mode: 0o700 });
  settle(token);
  await w.start();
  await expect.poll(good).toMatchObject({ fromFiles: { TELEGRAM_BOT_TOKEN: token } });

  await w.stop();
  settle(token.slice(0, -1));
  await w.start();
  await w.sees(/last good settings.*TELEGRAM_BOT_TOKEN/s);
  await w.command("/status", "last good settings");
  expect(good().fromFiles).toEqual({ TELEGRAM_BOT_TOKEN: token });
});
