// Generates docs/settings.md. After a change of settings: npx vitest run tests/docs -u
import { expect, test } from "vitest";
import { agentPlugins } from "../../adapters/agents/registry.ts";
import { chatApps } from "../../adapters/channels/registry.ts";
import { settingGroups } from "../../cli/settings.ts";

const OPENING = `# Settings

A setting comes from the environment, else from \`.env\` in the home (\`~/.spotter\`), else from \`.env\`
in the checkout. After a change, send \`/restart plain\` or run \`spotter restart --plain\`. A bad value
is refused with its name and the fix, and the last good settings stay in force. Settings count as good
once each chat app that they touch has connected. If an app can be reached with the last good ones
but not with the new, Spotter goes back to those and says why. Each start tries the new ones again.

\`\`\`sh
SPOTTER_TIMEZONE=Asia/Shanghai
SPOTTER_DAILY_BUDGET=20
SPOTTER_STALE_AFTER=90m
\`\`\`

A duration has a unit: \`ms\`, \`s\`, \`m\`, \`h\` or \`d\`. A secret is masked in chats and logs, and kept from
the agent. This page is generated from the declarations in the source.`;

const HEADINGS = {
  ...Object.fromEntries(chatApps.map(({ name, title }) => [name, title])),
  media: "Voice and files",
  self: "Changing itself",
  ...Object.fromEntries(agentPlugins.map(({ name }) => [name, "Agents"])),
};
const cell = (text) => text.replaceAll("|", "\\|");

function row([name, { about, expects, fallback, secret }]) {
  const [, duration] = /^a duration.* such as (\S+)$/.exec(expects) ?? [];
  const isOff = fallback === false || (!fallback && /\boff\b/.test(expects));
  const shown = duration ?? (isOff ? "off" : fallback === true ? "on" : String(fallback ?? ""));
  const takes = duration ? "a duration" : secret ? "a secret" : expects.replace("any text", "text");
  return `| \`${name}\` | ${cell(about)} | ${cell(takes)} | ${shown && `\`${shown}\``} |`;
}

test("the settings page shows what the source declares", async () => {
  const groups = new Map();
  for (const [name, group] of settingGroups.filter(([, it]) => Object.keys(it).length > 0)) {
    const heading = HEADINGS[name] ?? name[0].toUpperCase() + name.slice(1);
    groups.set(heading, { ...groups.get(heading), ...group });
  }
  const sections = [...groups].map(([heading, group]) =>
    [
      `## ${heading}\n`,
      "| Setting | Meaning | Takes | Default |\n|---|---|---|---|",
      ...Object.entries(group).map(row),
    ].join("\n"),
  );
  await expect(`${[OPENING, ...sections].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../docs/settings.md",
  );
});
