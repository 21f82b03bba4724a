// Names that users' programs, stored rows and other releases rely on, and who may call what. A line
// may be added to these lists with `-u`. One that changes or goes needs an upgrade step.
import { expect, test } from "vitest";
import { nameOn } from "../../core/domain/index.ts";
import { assembled } from "../support/assembled.ts";
import { testKernel } from "../support/kernel.ts";

const REACHING = {
  chat: ["owner", "member"],
  tool: ["owner", "owner's run", "any run"],
  socket: ["owner", "owner's run", "any run", "ended run"],
};
const list = (lines) => `${[...new Set(lines)].sort().join("\n")}\n`;

test("public names, stored names and the order of hooks stay as they are", async () => {
  const { kernel } = testKernel();
  const stored = [];
  const { records } = kernel;
  kernel.records = (name) => stored.push(`collection ${name}`) && records(name);
  kernel.questions.handle = (kind) => stored.push(`question ${kind}`);
  const { base, runs, chat, root } = await assembled({ kernel });
  const offered = ["chat", "tool", "socket"].flatMap((surface) =>
    base.actions.on(surface).flatMap((action) => {
      const aliases = (surface === "chat" && action.chat.aliases) || [];
      const who = action.who.filter((it) => REACHING[surface].includes(it));
      return [nameOn(surface, action), ...aliases].map(
        (name) => `${surface} ${surface === "chat" ? "/" : ""}${name}: ${who.join(", ")}`,
      );
    }),
  );
  stored.push(...[...runs.hooks.jobs.keys()].map((kind) => `job ${kind}`));
  const all = { ...runs.hooks, ...chat.hooks };
  const hooks = ["arrive", "read", "route", "instructions", "prepare", "present"].map(
    (hook) => `${hook}: ${all[hook].names.join(", ")}`,
  );
  await expect(list(offered)).toMatchFileSnapshot("offered.txt");
  await expect(list(stored).replaceAll(root, "~")).toMatchFileSnapshot("stored.txt");
  await expect(list(hooks)).toMatchFileSnapshot("hooks.txt");
});
