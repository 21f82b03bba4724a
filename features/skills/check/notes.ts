// The Markdown that agents take for true. Scratch and the archive only say what was true once.
import { dirname, join } from "node:path";
import { dailyNotes, LISTS, lastingNotes, readText } from "../../memory/index.ts";
import { filesOfSkill, skillPaths } from "../library/index.ts";

export const MANUALS = ["CLAUDE.md", "AGENTS.md", "README.md", "skills/README.md"];

export interface Note {
  path: string;
  /** A `day` is a daily note that never expires, as OpenClaw keeps them. */
  kind: "manual" | "memory" | "day" | "list" | "skill";
  /** The folder of the skill that it belongs to. */
  skill?: string;
  text: string;
  /** Fenced examples are blank, so that every line keeps its number. */
  lines: string[];
}

const EXAMPLE =
  /\b(examples?|such as|for instance|might|could|would|placeholder)\b|\be\.g\.|例如|比如|示例|举例|譬如/i;
const NOT_NOW =
  /\b(if (it |they )?(exists?|present|any|needed)|optional(ly)?|no longer|not yet|used to|formerly|previously|was|were|old|removed|deleted|renamed|moved|deprecated|legacy|fallback|isn't|not in|planned|coming soon|todo|will be|to be|never|don't|do not|(is|has) no)\b|~~|\[ \]|若存在|如果?存在|如有|可选|不再|尚未|以前|原来|曾经?|旧的?|已?删除|废弃|改名|迁移|计划|待[建办]|不要|没有/i;

/** Whether a line's own words speak of an example, the past or a plan, and not of what is. */
export function isHypothetical(line: string): boolean {
  const words = line.replace(/`[^`]*`|\[[^[\]]*\]\([^()]*\)/g, " ");
  return EXAMPLE.test(words) || NOT_NOW.test(words);
}

function withoutFences(lines: string[]): string[] {
  let closer: string | undefined;
  return lines.map((line) => {
    const wasInside = closer !== undefined;
    if (closer === undefined) closer = /^[\s>]*(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    else if (line.replace(/^[\s>]*/, "").startsWith(closer)) closer = undefined;
    return wasInside || closer ? "" : line;
  });
}

/** Each belongs to the nearest SKILL.md above it: Hermes sorts its skills into folders. */
function pagesOf(workspace: string, folder: string): Pick<Note, "path" | "kind" | "skill">[] {
  const paths = filesOfSkill(join(workspace, folder)).map(({ path }) => `${folder}/${path}`);
  const skills = paths.filter((it) => it.endsWith("/SKILL.md")).map((it) => dirname(it));
  skills.sort((one, other) => other.length - one.length);
  return paths.map((path) => {
    const skill = skills.find((it) => path.startsWith(`${it}/`)) ?? folder;
    return { path, kind: "skill", skill };
  });
}

export function readNotes(workspace: string): Note[] {
  const as = (kind: Note["kind"], paths: readonly string[]) =>
    paths.map((path) => ({ path, kind }));
  const days = dailyNotes(workspace).filter((path) => !path.startsWith("memory/scratch/"));
  const files: Pick<Note, "path" | "kind" | "skill">[] = [
    ...as("manual", MANUALS),
    ...as("memory", lastingNotes(workspace)),
    ...as("day", days),
    ...as("list", LISTS),
    ...skillPaths(workspace).flatMap((folder) => pagesOf(workspace, folder)),
  ];
  return files.flatMap((file) => {
    const read = /\.(md|markdown)$/i.test(file.path) && readText(join(workspace, file.path));
    if (!read) return [];
    const text = read.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
    return { ...file, text, lines: withoutFences(text.split("\n")) };
  });
}
