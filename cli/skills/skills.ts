// `spotter skills`. It needs no gateway. Under an agent, what it installs becomes a proposal.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import type { Home } from "../../core/ports/home.ts";
import { excerpt } from "../../core/ports/wording.ts";
import { isAdopted } from "../../features/memory/workspace/starter.ts";
import {
  type InstallOptions,
  installSkills,
  listSkills,
  type SkillFolders,
} from "../../features/skills/index.ts";
import type { Context } from "../context.ts";

export function requireWorkspace({ workspace }: Home): void {
  if (existsSync(workspace) && readdirSync(workspace).length > 0) return;
  throw new Error(`There is no workspace at ${workspace} yet. \`spotter start\` makes it.`);
}

export function skillFoldersOf(home: Home): SkillFolders {
  const builtInSkills = isAdopted(home) ? join(home.program, "skills") : undefined;
  return { directory: home.workspace, builtInSkills };
}

export async function list(context: Context, options: { json?: boolean }): Promise<void> {
  const skills = await listSkills(skillFoldersOf(context.home), "en");
  const width = Math.max(...skills.map(({ name }) => name.length));
  const lines = skills.map(({ name, description, problems: [problem] }) => {
    const about = problem ? context.paint("yellow", problem) : excerpt(description, 80);
    return `${context.paint("bold", name.padEnd(width))}  ${about}`;
  });
  context.show(
    options,
    skills,
    lines.join("\n") || "No skills yet. `spotter start` brings the first.",
  );
}

async function tellGateway(context: Context, names: string[]): Promise<void> {
  try {
    const { trouble } = await context.request<{ trouble?: string }>("workshop.added", { names });
    if (trouble) context.warn(`Git could not commit it: ${trouble}`);
  } catch (error) {
    // The next start finds them as it finds any edit by hand.
    if (!(error instanceof GatewayDown)) throw error;
  }
}

export async function add(
  context: Context,
  source: string,
  options: InstallOptions,
): Promise<void> {
  const { home, print, paint } = context;
  const isRun = Boolean(context.environment.SPOTTER_TOKEN);
  // A lone skill in an empty directory would make it look like the user's own workspace.
  requireWorkspace(home);
  const results = await installSkills(source, home.workspace, options);
  const outcomes = {
    installed: isRun ? "added; the workshop decides when it is live" : paint("green", "installed"),
    refused: paint("red", "refused"),
    present: paint("yellow", "already there; --replace replaces it"),
  };
  for (const { name, outcome, checks } of results) {
    print(`${name}: ${outcomes[outcome]}`);
    for (const check of checks.filter(({ state }) => state !== "ok")) {
      print(`  ${check.name}: ${check.detail.replace(/\\([\\`*_[\]<>|~#&])/g, "$1")}`);
    }
  }
  const names = results.filter(({ outcome }) => outcome === "installed").map(({ name }) => name);
  if (names.length < results.length) process.exitCode = 1;
  if (names.length > 0 && !isRun) await tellGateway(context, names);
}
