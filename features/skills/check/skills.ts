// Skills that an agent cannot load, and lists of skills that the disk no longer bears out.
import type { Skill } from "../library/index.ts";
import { type Finding, finding } from "./finding.ts";
import type { Note } from "./notes.ts";
import type { Phrases } from "./wording.ts";

const HEADING = /^(#{1,6})\s(.*)/;
const ABOUT_SKILLS = /\bskills\b|技能/i;
const KEPT_ELSEWHERE =
  /\b(global|built-?in|bundled|system|recommended|planned)\b|全局|内置|系统|推荐|计划/i;
/** A list item or a table row that begins with a name, and not with a sentence. */
const ENTRY =
  /^ ?(?:[-*+•]\s|\d+[.)]\s|\|)\s*[*`[]*(?:\/|skills\/)?([a-z0-9]+(?:-[a-z0-9]+)*)\/?(?:[*`\]]|\s*(?:[:：|(（—–]|$)|\s-\s)/;
const GONE = /\b(archived|removed|deleted|uninstalled)\b|归档|已删除|已卸载/i;
const TABLE_RULE = /^\|[\s:|-]+$/;

/** Each name with its line, for every section whose heading speaks of skills. */
function listsIn({ lines }: Note): { line: number; names: Map<string, number> }[] {
  const lists: ReturnType<typeof listsIn> = [];
  let level: number | undefined;
  for (const [index, text] of lines.entries()) {
    const [, marks, title = ""] = HEADING.exec(text) ?? [];
    if (marks && level !== undefined && marks.length <= level) level = undefined;
    if (marks && ABOUT_SKILLS.test(title) && !KEPT_ELSEWHERE.test(title)) {
      level = marks.length;
      lists.push({ line: index + 1, names: new Map() });
    }
    const name = level && !TABLE_RULE.test(lines[index + 1] ?? "") && ENTRY.exec(text)?.[1];
    if (name && !GONE.test(text)) lists.at(-1)?.names.set(name, index + 1);
  }
  return lists;
}

export function findSkillFaults(skills: Skill[], notes: Note[], words: Phrases): Finding[] {
  const invalid = skills.flatMap(({ name, path, problems }) => {
    if (!path || problems.length === 0) return [];
    const said = words.skill(name, problems.join(" "));
    return finding("skill-invalid", { path: `${path}/SKILL.md` }, name, said);
  });
  const isSkill = (name: string): boolean => skills.some((it) => it.name === name);
  const differences = notes.flatMap((note) => {
    const { path } = note;
    // One that is mostly of other names is about something else, such as the user's trade.
    const lists = (note.skill || note.kind === "day" ? [] : listsIn(note)).filter(
      ({ names }) => names.size > 0 && 2 * [...names.keys()].filter(isSkill).length >= names.size,
    );
    if (lists.length === 0) return [];
    const listed = new Map(lists.flatMap(({ names }) => [...names]));
    const [longest] = lists.toSorted((one, other) => other.names.size - one.names.size);
    const own = skills.filter((it) => it.path && it.description);
    const unlisted = own.filter(({ name }) => !note.text.includes(name));
    const differs = (name: string, line: number | undefined, say: Phrases["unlisted"]): Finding =>
      finding("skill-list-differs", { path, line }, name, say(name, path));
    return [
      ...[...listed]
        .filter(([name]) => !isSkill(name))
        .map(([name, line]) => differs(name, line, words.notOnDisk)),
      // A list of a few of them is a choice.
      ...(2 * unlisted.length <= own.length ? unlisted : []).map(({ name }) =>
        differs(name, longest?.line, words.unlisted),
      ),
    ];
  });
  return [...invalid, ...differences];
}
