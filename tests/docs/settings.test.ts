// Generates docs/settings.md. After a change of settings: npx vitest run tests/docs -u
import { expect, test } from "vitest";
import { agentPlugins } from "../../adapters/agents/registry.ts";
import { channelPlugins } from "../../adapters/channels/registry.ts";
import { settingGroups } from "../../cli/settings.ts";

const OPENING = `# Change a setting

Put it in \`~/.spotter/.env\`, and send \`/restart plain\`:

\`\`\`sh
SPOTTER_TIMEZONE=Asia/Shanghai
SPOTTER_DAILY_BUDGET=20
\`\`\`

The environment overrides that file, which overrides \`.env\` in the checkout. \`SPOTTER_HOME\` must be in
one of those other two. A bad value is refused with its fix, and the last good settings stay in force.

A duration has a unit: \`ms\`, \`s\`, \`m\`, \`h\` or \`d\`. A list is separated by commas, and an allow-list
holds ids, not names. Quiet hours look like \`22:30-07:00\`. Where a proxy setting is unset,
\`HTTPS_PROXY\` and \`NO_PROXY\` decide. This page is generated from the source.`;

const HEADINGS = {
  ...Object.fromEntries(channelPlugins.map(({ name }) => [name, "Chat apps"])),
  ...Object.fromEntries(agentPlugins.map(({ name }) => [name, "Runs"])),
  agents: "Basics",
  console: "Basics",
  awake: "Basics",
  limits: "Runs",
  projects: "Projects and automation",
  tasks: "Projects and automation",
  automation: "Projects and automation",
  skills: "Projects and automation",
  media: "Voice and files",
  self: "Changing itself",
};
const cell = (text) => text.replaceAll("|", "\\|");

function row([name, { about, expects, fallback }]) {
  const [, duration] = /^a duration.* such as (\S+)$/.exec(expects) ?? [];
  const [, choices] = /^(?:one|some) of (.*?)(?:, separated by commas)?$/.exec(expects) ?? [];
  const isOff = fallback === false || (!fallback && /\boff\b/.test(expects));
  const shown = duration ?? (isOff ? "off" : fallback === true ? "on" : String(fallback ?? ""));
  const unnamed = choices?.split(", ").some((it) => !`${about} ${shown}`.includes(it));
  const meaning = unnamed ? `${about} One of ${choices}.` : about;
  return `| \`${name}\` | ${cell(meaning)} | ${shown && `\`${shown}\``} |`;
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
      "| Setting | Meaning | Default |\n|---|---|---|",
      ...Object.entries(group).map(row),
    ].join("\n"),
  );
  await expect(`${[OPENING, ...sections].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../docs/settings.md",
  );
});
