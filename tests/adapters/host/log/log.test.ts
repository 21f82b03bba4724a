import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createLog } from "../../../../adapters/host/log/index.ts";
import { createMask } from "../../../../adapters/host/secrets/index.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

test("lines are JSON, masked at any depth, and none is lost at a rotation", () => {
  const file = scratchHome().home.logFile;
  const { mask, add } = createMask();
  add('hunter"2');
  const log = createLog({ file, mask, rotateBytes: 2000 });
  log.debug("too fine");
  log.error('bad hunter"2', { level: "mine", deep: { error: new Error('for hunter"2') } });
  const first = JSON.parse(readFileSync(file, "utf8"));
  expect(first).toMatchObject({ level: "error", message: "bad [secret]" });
  expect(first.deep.error).toContain("for [secret]");

  for (let n = 0; n < 500; n++) log.info("tick", { n });
  expect(readdirSync(dirname(file))).toHaveLength(4);
  const kept = [".3", ".2", ".1", ""].map((age) => readFileSync(file + age, "utf8")).join("");
  const numbers = kept
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).n);
  expect(numbers).toEqual(numbers.map((_, index) => 500 - numbers.length + index));
});

test("a log that cannot be written, or a field that cannot be, stops nothing", () => {
  const { folder, home } = scratchHome();
  const { mask } = createMask();
  writeFileSync(join(folder, "blocked"), "");
  expect(() => createLog({ file: join(folder, "blocked", "log"), mask }).info("a")).not.toThrow();
  const loop: Record<string, unknown> = {};
  loop.loop = loop;
  createLog({ file: home.logFile, mask }).warn("still here", loop);
  expect(readFileSync(home.logFile, "utf8")).toContain("still here");
});
