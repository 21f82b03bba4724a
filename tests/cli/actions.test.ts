import { expect, test } from "vitest";
import { describeCommands } from "../../features/console/commands.ts";
import { assembled } from "../support/assembled.ts";

test("the CLI's list of commands is that of the actions", async () => {
  const commands = describeCommands((await assembled()).base.actions);
  await expect(`// Generated from the actions. After a change: npx vitest run tests/cli/actions -u
// biome-ignore-all format: one line for each command
import type { CommandDescription } from "../features/console/index.ts";

export const described: CommandDescription[] = [
${commands.map((it) => `  ${JSON.stringify(it)},\n`).join("")}];
`).toMatchFileSnapshot("../../cli/described.ts");
});
