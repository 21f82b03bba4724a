import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assembled } from "../../../support/assembled.ts";

const PAGE = join(import.meta.dirname, "../../../../features/console/page");

test("the console is offered the actions that its page calls, and no other", async () => {
  const called = readdirSync(PAGE)
    .filter((name) => name.endsWith(".tsx"))
    .flatMap((name) => [
      ...readFileSync(join(PAGE, name), "utf8").matchAll(
        /\b(?:useAnswer|ask)(?:<.*>)?\(\s*"([\w.]+)"/g,
      ),
    ])
    .map(([, name]) => name);
  const offered = (await assembled()).base.actions.on("console").map(({ name }) => name);
  expect(new Set(offered)).toEqual(new Set(called));
});
