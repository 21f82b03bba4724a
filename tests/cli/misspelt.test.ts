import { mkdirSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { misspeltSettings } from "../../cli/settings.ts";
import { createWorld } from "../support/world.ts";

test("a name near a setting is named with it, and other people's variables are not", () => {
  const fromFiles = { spotter_daily_budget: "5", TELEGRAM_BOT_TOKN: "x", SPOTTER_COLOUR: "red" };
  const others = { TELEGRAM_CHAT_ID: "1", SPOTTER_TOKEN: "x", SPOTTER_PORT: "1", PORT: "1" };
  expect(misspeltSettings({ ...fromFiles, ...others }, fromFiles)).toEqual([
    { name: "spotter_daily_budget", meant: "SPOTTER_DAILY_BUDGET" },
    { name: "TELEGRAM_BOT_TOKN", meant: "TELEGRAM_BOT_TOKEN" },
    { name: "SPOTTER_COLOUR" },
  ]);
});

test("the owner hears of a misspelt setting at the start", async () => {
  const w = await createWorld({ start: false });
  onTestFinished(w.close);
  mkdirSync(w.home, { recursive: true });
  writeFileSync(`${w.home}/.env`, "SPOTTER_PERMISSION=ask\n");
  await w.start();
  await w.sees(/SPOTTER_PERMISSION is no setting.*SPOTTER_PERMISSIONS/);
});
