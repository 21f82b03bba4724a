import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextRound } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openInFlight } from "../../../adapters/host/in-flight/index.ts";
import { silentLog } from "../../support/kernel.ts";

const never = () => new Promise(() => {});

function home() {
  const folder = mkdtempSync(join(tmpdir(), "spotter-in-flight-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { folder, start: () => openInFlight(folder, silentLog) };
}

test("deaths while waiting for the network take three to make a strike", async () => {
  const { start } = home();
  const strikes = [];
  for (let life = 0; life < 4; life++) {
    const inFlight = start();
    strikes.push(inFlight.strikes("a"));
    void inFlight.during("a", never);
    await nextRound();
  }
  expect(strikes).toEqual([0, 0, 0, 1]);
});

test("work that ends or fails leaves nothing behind, and nor does an orderly stop", async () => {
  const { folder, start } = home();
  const inFlight = start();
  await inFlight.during("a", () => {});
  await expect(inFlight.during("b", () => Promise.reject(new Error("no")))).rejects.toThrow("no");
  void inFlight.during("c", never);
  inFlight.close();
  await nextRound();
  expect(readdirSync(folder)).toEqual([]);
});
