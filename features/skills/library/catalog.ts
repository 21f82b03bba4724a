// The skills that an agent will find, read from the disk each time. The user's win over Spotter's.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Language } from "../../../core/kernel/index.ts";
import { readSkill } from "./format.ts";

export interface Skill {
  /** Its folder's name. */
  name: string;
  description: string;
  /** From the workspace. Unset for one of Spotter's own that an adopted workspace borrows. */
  path?: string;
  cases: number;
  problems: string[];
}

export interface SkillFolders {
  directory: string;
  builtInSkills?: string;
}

function foldersIn(parent: string): string[] {
  // `existsSync` is false for a link that leads in a circle, on which `statSync` throws.
  const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
  if (!isFolder(parent)) return [];
  // Claude Code loads a skill from a hidden folder too.
  const isMeant = (name: string): boolean =>
    !name.startsWith(".") || existsSync(join(parent, name, "SKILL.md"));
  return readdirSync(parent).filter((name) => isFolder(join(parent, name)) && isMeant(name));
}

/** Where skills lie in a workspace. `.claude/skills` counts unless it is only a link to `skills`. */
export function skillRootsOf(workspace: string): string[] {
  const real = (root: string): string | undefined =>
    existsSync(join(workspace, root)) ? realpathSync(join(workspace, root)) : undefined;
  const own = real(".claude/skills");
  return own && own !== real("skills") ? [".claude/skills", "skills"] : ["skills"];
}

/** The skills' folders, from the workspace. */
export function skillPaths(workspace: string): string[] {
  return skillRootsOf(workspace).flatMap((root) =>
    foldersIn(join(workspace, root)).map((name) => `${root}/${name}`),
  );
}

/** By name. */
export async function listSkills(
  { directory, builtInSkills }: SkillFolders,
  language: Language,
): Promise<Skill[]> {
  const own = skillPaths(directory).map((path) => ({ path, folder: join(directory, path) }));
  const borrowed = (builtInSkills ? foldersIn(builtInSkills) : []).map((name) => ({
    path: undefined,
    folder: join(builtInSkills ?? "", name),
  }));
  const skills = new Map<string, Skill>();
  for (const { path, folder } of [...own, ...borrowed]) {
    const name = folder.slice(folder.lastIndexOf("/") + 1);
    // The workshop may have taken it away while an earlier one was being read.
    if (skills.has(name) || !existsSync(folder)) continue;
    // A folder of shared scripts or notes is no skill. One with `skill.md` was meant to be.
    if (!readdirSync(folder).some((it) => /^skills?\.md$/i.test(it))) continue;
    const { description, cases, problems } = await readSkill(folder, language);
    skills.set(name, { name, description, path, cases: cases.length, problems });
  }
  return [...skills.values()].sort((one, other) => one.name.localeCompare(other.name));
}
