// Claude Code finds the workspace's CLAUDE.md and skills by itself. Every other agent is told.

import { readdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type AgentSpec, slashCommandOf } from "../../core/ports/agent.ts";
import { excerpt, fill } from "../../core/ports/wording.ts";
import briefedPrompt from "./prompts/briefed.md?raw";
import skillPrompt from "./prompts/skill.md?raw";
import skillsPrompt from "./prompts/skills.md?raw";

interface Skill {
  name: string;
  path: string;
  text: string;
}

const FRONT_MATTER = /^---[ \t]*\n(.*?)\n---[^\n]*\n?/s;
const DESCRIPTION_LENGTH = 300;

// A workspace need not have a manual or skills, nor every folder a SKILL.md.
const read = (path: string): Promise<string> =>
  readFile(path, "utf8").then(
    (text) => text.replace(/\r\n?/g, "\n").trim(),
    () => "",
  );
const list = (path: string): Promise<string[]> => readdir(path).catch(() => []);

export function skillFolders({ workspace, skillRoots = [] }: AgentSpec): string[] {
  const others = skillRoots.map((root) => join(root, ".claude", "skills"));
  return workspace ? [join(workspace, "skills"), ...others] : others;
}

async function skillsOf(spec: AgentSpec): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  for (const folder of skillFolders(spec)) {
    const names = (await list(folder)).sort();
    const isFar = names.length > 0 && !spec.place.sharesFiles;
    const there = (isFar && (await spec.place.upload?.(folder, spec.directory))) || folder;
    for (const name of names) {
      const [path, text] = [
        join(there, name, "SKILL.md"),
        await read(join(folder, name, "SKILL.md")),
      ];
      if (text && !skills.has(name)) skills.set(name, { name, path, text });
    }
  }
  return [...skills.values()];
}

/** The workspace's manual, its skills, and then Spotter's instructions. */
export async function briefing(spec: AgentSpec): Promise<string> {
  const manual = spec.workspace ? await read(join(spec.workspace, "CLAUDE.md")) : "";
  const skills = await skillsOf(spec);
  const lines = (await Promise.all(skills.map(listed))).flat().join("\n");
  const sections = [manual, lines && fill(skillsPrompt, { skills: lines }), spec.instructions];
  return sections.flatMap((section) => section.trim() || []).join("\n\n");
}

async function listed({ name, path, text }: Skill): Promise<string[]> {
  const { parseDocument } = await import("yaml");
  const fields = parseDocument(FRONT_MATTER.exec(text)?.[1] ?? "");
  if (fields.get("disable-model-invocation") === true) return [];
  const description = excerpt(String(fields.get("description") ?? ""), DESCRIPTION_LENGTH);
  return [`- ${name} (${path}): ${description}`];
}

/** For an agent that takes no system prompt. */
export function briefed(instructions: string, prompt: string): string {
  return instructions ? fill(briefedPrompt, { instructions, prompt }) : prompt;
}

/** Puts the skill that a leading `/name` asks for into the prompt. */
export async function withSkill(spec: AgentSpec, prompt: string): Promise<string> {
  const name = slashCommandOf(prompt);
  const skill = name && (await skillsOf(spec)).find((it) => it.name === name);
  if (!skill) return prompt;
  const steps = skill.text.replace(FRONT_MATTER, "").trim();
  return fill(skillPrompt, { name, folder: dirname(skill.path), steps, prompt });
}
