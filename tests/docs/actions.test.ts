// Generates the manual's tables. After a change of actions: npx vitest run tests/docs -u
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dashed } from "../../cli/fields.ts";
import { nameOn } from "../../core/domain/index.ts";
import { inSection } from "../../features/chat/messages/menu.ts";
import { wording } from "../../features/chat/messages/wording.ts";
import { assembled } from "../support/assembled.ts";

const row = (...cells) => `| ${cells.map((it) => it.replaceAll("|", "\\|")).join(" | ")} |`;
const table = (head, rows) => [row(...head), `${"|---".repeat(head.length)}|`, ...rows].join("\n");
const tick = (holds) => (holds ? "✓" : "");

async function expectInPage(page, name, text) {
  const path = join(import.meta.dirname, "../../docs", page);
  const opening = `<!-- Generated from the actions: ${name} -->`;
  const [before, rest] = readFileSync(path, "utf8").split(opening);
  const after = rest.slice(rest.indexOf("<!-- End -->"));
  await expect(`${before}${opening}\n\n${text}\n\n${after}`).toMatchFileSnapshot(path);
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
  const timeless = commands.filter(({ chat }) => chat.timeless);
  const late = `A command that arrives over an hour late is offered with a button, not carried out, unless it is one of
${timeless.map((it) => `\`/${nameOn("chat", it)}\``).join(", ")}.`;
  await expectInPage("commands.md", "chat commands", [...tables, late].join("\n\n"));
});

test("the manual lists the tools that there are", async () => {
  const rows = (await assembled()).base.actions.on("tool").map((action) => {
    const [sentence] = action.tool.description.replaceAll("\n", " ").split(/(?<=\.)\s/);
    return row(`\`${dashed(nameOn("tool", action))}\``, sentence.trim());
  });
  await expectInPage("cli.md", "tools", table(["Tool", "Does"], rows));
});
