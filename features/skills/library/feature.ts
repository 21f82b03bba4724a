// Shows the skills to people, and notes the day on which each was last used.
import type { Kernel, Language } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import { excerpt, formatDay, literal } from "../../../core/ports/wording.ts";
import { listSkills, type Shelves, type Skill, skillPaths } from "./catalog.ts";
import { wording } from "./wording.ts";

/** One line of the answer to `skills.list`. */
export interface ListedSkill extends Skill {
  lastUsed?: string;
}

export interface SkillsNeeds {
  kernel: Pick<Kernel, "records" | "now">;
  workspace: Shelves;
  timezone: string;
}

export interface Skills {
  list(language: Language): Promise<ListedSkill[]>;
  feature: Feature;
}

function gist({ description }: Skill): string {
  return excerpt(description.split(/\.\s|。/)[0] ?? "", 100);
}

export function createSkills({ kernel, workspace, timezone }: SkillsNeeds): Skills {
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

  async function describe(language: Language): Promise<string> {
    const words = wording[language];
    const lines = (await list(language)).map((skill) => {
      const about = skill.problems[0] ? `⚠ ${skill.problems[0]}` : gist(skill);
      return `- **${literal(skill.name)}**: ${literal(about)}`;
    });
    const listed = lines.length ? [words.heading(lines.length), lines.join("\n")] : [words.none];
    return [...listed, words.hint].join("\n\n");
  }

  return {
    list,
    feature: {
      name: "skills",
      commands: [
        {
          name: "skills",
          audience: "others",
          about: { en: wording.en.about, zh: wording.zh.about },
          members: true,
          run: (_, { language }) => describe(language),
        },
      ],
      requests: { "skills.list": { runs: "any", handle: () => list("en") } },
      menu: async () =>
        (await list("en"))
          .filter(({ description }) => description)
          .map((skill) => ({ name: skill.name, description: gist(skill) })),
      prepare: ({ prompt }) => void noteUse(/^\/([\w-]+)/.exec(prompt)?.[1]),
      beforeCall(_, call) {
        if (call?.tool === "Skill") noteUse((call.input as { skill?: unknown }).skill);
      },
    },
  };
}
