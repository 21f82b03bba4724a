import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writePrivately } from "../../../../adapters/host/home/files.ts";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { RuleStore } from "../../../../features/automation/rules/store.ts";
import { silentLog } from "../../../support/kernel.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

const tax = { name: "tax", on: { at: "2027/04/15 20:07" }, notify: "Pay" };

function stored() {
  const { rulesFile: file, state } = scratchHome().home;
  const needs = {
    file,
    goodCopy: `${state}/good.json`,
    triggers,
    write: writePrivately,
    log: silentLog,
  };
  return { file, open: () => new RuleStore(needs) };
}

test("a file that a failed save left empty ends no rule", () => {
  const { file, open } = stored();
  open().put(tax);
  writeFileSync(file, "");
  const store = open();
  expect(store.current.rules).toEqual([tax]);
  expect(store.problem).toContain("the file is empty");
});

test("neither a bad rule nor a broken file is written over", () => {
  const { file, open } = stored();
  writeFileSync(file, "{} // mine");
  expect(() => open().put({ ...tax, on: { at: "soon" } })).toThrow("write a date and time");
  expect(readFileSync(file, "utf8")).toBe("{} // mine");
  writeFileSync(file, "{ half");
  expect(() => open().put(tax)).toThrow("must be mended first");
  expect(readFileSync(file, "utf8")).toBe("{ half");
});
