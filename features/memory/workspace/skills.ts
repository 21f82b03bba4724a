// An adopted workspace gets no file of Spotter's. Its skills reach the agent from a folder in the
// home instead, where a skill of the user's always takes the place of one with the same name.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { filesUnder } from "./files.ts";

function skillsIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  return readdirSync(folder).filter((name) => existsSync(join(folder, name, "SKILL.md")));
}

/** Keeps `root/.claude/skills` current. The returned function is cheap while nothing changed. */
export function builtInSkillsFolder(
  program: string,
  workspace: string,
  root: string,
): () => string {
  let copied: string | undefined;
  return () => {
    const loaded = skillsIn(join(workspace, ".claude", "skills"));
    const theirs = skillsIn(join(workspace, "skills")).filter((name) => !loaded.includes(name));
    const folder = join(root, ".claude", "skills");
    // An edited copy is replaced too: it would be a live skill that the workshop never saw.
    const state = (): string => {
      const times = filesUnder(folder).map((name) => [name, statSync(join(folder, name)).ctimeMs]);
      return JSON.stringify([loaded, theirs, skillsIn(folder), times]);
    };
    if (state() === copied) return root;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const name of theirs) symlinkSync(join(workspace, "skills", name), join(folder, name));
    for (const name of skillsIn(join(program, "skills"))) {
      if (loaded.includes(name) || theirs.includes(name)) continue;
      // A copy, so that an agent's edit cannot reach the running release.
      cpSync(join(program, "skills", name), join(folder, name), { recursive: true });
    }
    copied = state();
    return root;
  };
}
