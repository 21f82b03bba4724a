import { expect, test } from "vitest";
import { z } from "zod";
import { addNewActions } from "../../cli/actions.ts";
import { createContext, UsageError } from "../../cli/context.ts";
import { createProgram } from "../../cli/program.ts";
import { addCli, describeCommands } from "../../features/console/commands.ts";
import { assembled } from "../support/assembled.ts";
import { testBase } from "../support/base.ts";
import { scratchHome } from "../support/scratch-home.ts";

test("the CLI's list of commands is that of the actions", async () => {
  const commands = describeCommands((await assembled()).base.actions);
  await expect(`// Generated from the actions. After a change: npx vitest run tests/cli/actions -u
// biome-ignore-all format: one line for each command
import type { CommandDescription } from "../features/console/index.ts";

export const described: CommandDescription[] = [
${commands.map((it) => `  ${JSON.stringify(it)},\n`).join("")}];
`).toMatchFileSnapshot("../../cli/described.ts");
});

/** Types a line at a gateway that has actions of which the generated list knows nothing. */
async function spotter(line: string, run?) {
  const { base, request } = testBase();
  addCli(base.actions);
  base.actions.add({
    name: "plants.list",
    who: ["owner"],
    input: z.object({ most: z.int().default(9) }),
    run: ({ most }) => ["fern", "竹"].slice(0, most),
    cli: {
      command: "plants list",
      about: "list them",
      flags: ["most"],
      print: (all) => all.map((name) => [name, "well"]),
      empty: "No plants.",
      warn: (all) => (all.length === 1 ? "There are more." : undefined),
    },
  });
  base.actions.add({
    name: "plants.tend",
    who: ["owner", "owner's run"],
    input: z.object({
      how: z.string(),
      pot: z.string(),
      names: z.array(z.string().min(2)).default([]),
    }),
    run: ({ how, pot, names }) => `**${how}** ${[pot, ...names].join(" ")}`,
    cli: ["plants water", "rules water"].map((command) => ({
      command,
      about: "water them",
      arguments: ["pot", "names"],
      paths: ["pot"],
      fixed: { how: "Watered" },
    })),
  });
  const printed: string[] = [];
  const print = (text) => void printed.push(text);
  const context = {
    ...createContext(scratchHome().env),
    show: ({ json }, data, text) => print(json ? data : text),
    warn: (text) => print(`stderr: ${text}`),
    request: (name, input) => request(name, JSON.parse(JSON.stringify(input ?? {})), run),
  };
  const program = createProgram(context);
  await addNewActions(program, context, line.split(" "));
  await program.parseAsync(line.split(" "), { from: "user" });
  return printed;
}

test.each([
  ["plants", ["fern  well\n竹    well"]],
  ["plants list --most 0", ["No plants."]],
  ["plants --most #1 --json", [["fern"], "stderr: There are more."]],
  ["plants water /pot fern 42", ["Watered /pot fern 42"]],
  ["rules water pot", [`Watered ${process.cwd()}/pot`]],
])("`spotter %s` is derived from its action", async (line, expected) => {
  expect(await spotter(line)).toEqual(expected);
});

test.each([
  ["plants --most many", "whole number"],
  ["plants water pot x", "names"],
])("`spotter %s` is bad usage", async (line, hint) => {
  const failure = spotter(line);
  await expect(failure).rejects.toThrow(UsageError);
  await expect(failure).rejects.toThrow(hint);
});

test("under a run, a command has the rights of its action and no more", async () => {
  const run = { id: 1, state: "running", trust: "owner", audience: "owner" };
  expect(await spotter("plants water /pot", run)).toEqual(["Watered /pot"]);
  await expect(spotter("plants", run)).rejects.toThrow("in person");
  await expect(spotter("plants water /pot", { ...run, trust: "member" })).rejects.toThrow(
    "owner's run",
  );
  await expect(spotter("plants water /pot", { ...run, audience: "others" })).rejects.toThrow(
    "Others read",
  );
});
