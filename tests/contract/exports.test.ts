import { expect, test } from "vitest";
import * as exported from "../../adapters/index.ts";

test("what plugins import stays", async () => {
  await expect(`${Object.keys(exported).sort().join("\n")}\n`).toMatchFileSnapshot("exports.txt");
});
