// The Markdown that agents take for true. Scratch and the archive only say what was true once.
import { join } from "node:path";
import { filesUnder, LISTS, readText } from "../../memory/index.ts";
import { filesOfSkill, skillPaths } from "../library/index.ts";

export const MANUALS = ["CLAUDE.md", "AGENTS.md", "README.md", "skills/README.md"];

export interface Note {
  path: string;
  /** The folder of the skill that it belongs to. */
  skill?: string;
  text: string;
  /** Fenced examples are blank, so that every line keeps its number. */
  lines: string[];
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

export function readNotes(workspace: string): Note[] {
  const long = filesUnder(join(workspace, "memory/long")).map((name) => `memory/long/${name}`);
  const files: Pick<Note, "path" | "skill">[] = [
    ...[...MANUALS, ...long, ...LISTS].map((path) => ({ path })),
    ...skillPaths(workspace).flatMap((skill) =>
      filesOfSkill(join(workspace, skill)).map(({ path }) => ({ path: `${skill}/${path}`, skill })),
    ),
  ];
  return files.flatMap((file) => {
    const read = /\.(md|markdown)$/i.test(file.path) && readText(join(workspace, file.path));
    if (!read) return [];
    const text = read.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
    return { ...file, text, lines: withoutFences(text.split("\n")) };
  });
}
