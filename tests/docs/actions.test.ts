// Generates the manual's tables. After a change of actions: npx vitest run tests/docs -u
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createContext } from "../../cli/context.ts";
import { dashed } from "../../cli/fields.ts";
import { createProgram } from "../../cli/program.ts";
import { nameOn } from "../../core/domain/index.ts";
import { inSection } from "../../features/chat/messages/menu.ts";
import { wording } from "../../features/chat/messages/wording.ts";
import { WEIGHTS } from "../../features/skills/check/finding.ts";
import { assembled } from "../support/assembled.ts";
import { scratchHome } from "../support/scratch-home.ts";

const row = (...cells) => `| ${cells.map((it) => it.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) => [row(...head), `${"|---".repeat(head.length)}|`, ...rows].join("\n");
const tick = (holds) => (holds ? "✓" : "");

/** Takes all of a page's tables at once, because an update writes the whole file. */
async function expectInPage(page, tables: Record<string, string>) {
  const path = join(import.meta.dirname, "../../docs", page);
  const current = Object.entries(tables).reduce(
    (whole, [name, text]) => {
      const opening = `<!-- Generated: ${name} -->`;
      const [before, rest] = whole.split(opening);
      return `${before}${opening}\n\n${text}\n\n${rest.slice(rest.indexOf("<!-- End -->"))}`;
    },
    readFileSync(path, "utf8"),
  );
  await expect(current).toMatchFileSnapshot(path);
}

test("the manual lists the chat commands that there are", async () => {
  const commands = (await assembled()).base.actions.on("chat");
  const line = (action) => {
    const { aliases = [], usage } = action.chat;
    const typed = [[nameOn("chat", action), usage].filter(Boolean).join(" "), ...aliases];
    const names = typed.map((it) => `\`/${it}\``).join(", ");
    return row(names, action.about.en, tick(action.who.includes("member")));
  };
  const tables = Object.entries(wording.en.sections).map(([section, title]) => {
    return table([title, "Does", "Members"], inSection(commands, section).map(line));
  });
  await expectInPage("commands.md", { "chat commands": tables.join("\n\n") });
});

test("the manual lists the terminal commands and tools that there are", async () => {
  const tools = (await assembled()).base.actions.on("tool").map((action) => {
    const [sentence] = action.tool.description.replaceAll("\n", " ").split(/(?<=\.)\s/);
    return row(`\`${dashed(nameOn("tool", action))}\``, sentence.trim());
  });
  const program = createProgram(createContext(scratchHome().env));
  const below = (command) =>
    program
      .createHelp()
      .visibleCommands(command)
      .filter((it) => it.name() !== "help");
  const rows = below(program).map((command) => {
    const verbs = below(command).map((it) => it.name());
    return row(`\`${`${command.name()} ${verbs.join("|")}`.trim()}\``, command.description());
  });
  await expectInPage("cli.md", {
    "terminal commands": table(["Command", "Does"], rows),
    tools: table(["Tool", "Does"], tools),
  });
});

test("the manual lists what each finding of the self-check costs", async () => {
  const kinds = (points) => Object.keys(WEIGHTS).filter((kind) => WEIGHTS[kind] === points);
  const rows = [...new Set(Object.values(WEIGHTS))].map((points) =>
    row(String(points), `\`${kinds(points).join("`, `")}\``),
  );
  await expectInPage("reference.md", { points: table(["Points", "Findings"], rows) });
});
