import { expect, test } from "vitest";
import { guardPrivate } from "../../../../features/memory/notes/privacy.ts";
import { rule } from "../../../../features/runs/runner/ruling.ts";
import { testBase } from "../../../support/base.ts";

test.each([
  [false, []],
  [true, ["ask"]],
])("a group's command that names the notes, with an Always %s, gets %j", async (always, asks) => {
  const directory = "/nowhere/workspace";
  const { runHooks: hooks } = testBase();
  hooks.guard.add("notes", (run, call) => guardPrivate(directory, run, call));
  const confinement = { before: () => undefined, executed: () => [], files: [] };
  const run = { trust: "owner", audience: "others", permissions: "edits", directory };
  const command = "git show HEAD:memory/long/USER.md";
  const call = { tool: "Bash", kind: "command", command, paths: [], sandbox: "inside" };
  const { guardings } = await rule({ hooks }, { confinement, process: {} }, run, call, always);
  expect(guardings.map(({ decision }) => decision)).toEqual(asks);
});
