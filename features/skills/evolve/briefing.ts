// The facts in the agent's briefing, beside the findings. Its run has no shell, and an agent may have
// no other way to list a folder.
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Project } from "../../../core/ports/people.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { isInside } from "../../../core/system/paths.ts";
import { isSecretFileName } from "../../../core/system/secrets.ts";
import { filesUnder } from "../../memory/index.ts";
import { type Checked, filesOfProject, projectsIn } from "../check/index.ts";
import type { Turn } from "./turns.ts";

const MOST_FILES = 300;

export function listFiles(directory: string, { notes }: Checked): string[] {
  const skills = filesUnder(join(directory, "skills")).map((name) => `skills/${name}`);
  return [...notes.filter(({ kind }) => kind === "memory").map(({ path }) => path), ...skills]
    .filter((path) => !path.includes("/node_modules/") && !path.includes("/."))
    .slice(0, MOST_FILES);
}

/** Those that the notes of this turn speak of. One that holds the user's home or `state` is not opened. */
export function projectsToRead(
  { statements }: Turn,
  { notes }: Checked,
  projects: Project[],
  state: string,
): Project[] {
  const paths = new Set(statements.map(({ path }) => path));
  const texts = notes
    .filter(({ path }) => paths.has(path))
    .map((it) => `${basename(it.path)}\n${it.text}`);
  return projectsIn(texts.join("\n"), projects).filter(
    ({ directory }) => !isInside(directory, homedir()) && !isInside(directory, state),
  );
}

export function factsToBrief(
  { statements }: Turn,
  { rules }: Checked,
  projects: Project[],
): Record<"statementsToVerify" | "projects" | "rules", object[]> {
  return {
    statementsToVerify: statements.map((it) => ({ ...it, text: excerpt(it.text, 400) })),
    projects: projects.map(({ name, directory }) => ({
      name,
      directory,
      files: filesOfProject(directory).filter((it) => !isSecretFileName(it)),
    })),
    // Of a trigger only its kind and time: the rest may hold a password.
    rules: rules.map(({ name, enabled = true, on = {}, prompt, command }) => {
      const does = excerpt(String(prompt ?? command ?? ""), 300);
      return { name, enabled, trigger: Object.keys(on), cron: on.cron, every: on.every, does };
    }),
  };
}
