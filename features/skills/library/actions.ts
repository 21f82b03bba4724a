// Shows the skills to people, and notes the day on which each was last used.
import type { Language } from "../../../core/kernel/index.ts";
import { excerpt, formatDay, literal, translated } from "../../../core/ports/wording.ts";
import type { Context } from "../context.ts";
import { listSkills, type Skill, skillPaths } from "./catalog.ts";
import { wording } from "./wording.ts";

/** One line of the answer to `skills.list`. */
export interface ListedSkill extends Skill {
  lastUsed?: string;
}

function gist({ description }: Skill): string {
  return excerpt(description.split(/\.\s|。/)[0] ?? "", 100);
}

/** Gives the way to list the skills. */
export function addLibrary(context: Context): (language: Language) => Promise<ListedSkill[]> {
  const { kernel, actions, hooks, workspace, timezone } = context;
  const used = kernel.records<string>("skills.used");

  async function list(language: Language): Promise<ListedSkill[]> {
    const skills = await listSkills(workspace, language);
    return skills.map((skill) => ({ ...skill, lastUsed: used.get(skill.name) }));
  }

  function noteUse(name: unknown): void {
    if (typeof name !== "string") return;
    if (!skillPaths(workspace.directory).some((path) => path.endsWith(`/${name}`))) return;
    used.set(name, formatDay(kernel.now(), timezone));
  }

  function describe(skills: Skill[], language: Language): string {
    const words = wording[language];
    const lines = skills.map((skill) => {
      const about = skill.problems[0] ? `⚠ ${skill.problems[0]}` : gist(skill);
      return `- **${literal(skill.name)}**: ${literal(about)}`;
    });
    const listed = lines.length ? [words.heading(lines.length), lines.join("\n")] : [words.none];
    return [...listed, words.hint].join("\n\n");
  }

  actions.add({
    name: "skills.list",
    about: translated(wording, "about"),
    who: ["owner", "member", "any run"],
    audience: "others",
    chat: { name: "skills" },
    socket: true,
    run: (_input, { language }) => list(language),
    show: (skills, { language }) => describe(skills, language),
  });
  hooks.skills.add("skills", async () =>
    (await list("en"))
      .filter(({ description }) => description)
      .map((skill) => ({ name: skill.name, description: gist(skill) })),
  );
  hooks.prepare.add("skills", ({ prompt }) => void noteUse(/^\/([\w-]+)/.exec(prompt)?.[1]));
  hooks.beforeCall.add("skills", (_run, call) => {
    if (call?.tool === "Skill") noteUse((call.input as { skill?: unknown }).skill);
  });
  return list;
}
