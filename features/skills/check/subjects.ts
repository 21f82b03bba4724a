// Which project a line of a note speaks of, and which of that project's files say how it is set up.
import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Project } from "../../../core/ports/people.ts";
import { isWithin } from "../../../core/system/paths.ts";
import { escapeRegExp } from "../../../core/system/patterns.ts";
import { SELF } from "../../projects/index.ts";
import type { Note } from "./notes.ts";

const GENERATED = /^(\..*|node_modules|vendor|venv|dist|build|target|__pycache__)$/;
const MOST_FILES = 200;
const MOST_FOLDERS = 50;

/** As a whole word: `shop` is not in `workshop` or `shop-admin`. Chinese has no such borders. */
export function names(text: string, name: string): boolean {
  return new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`, "i").test(text);
}

export function projectsIn(text: string, projects: Project[]): Project[] {
  const home = homedir();
  return projects.filter(({ name, directory }) => {
    const short = isWithin(home, directory) ? `~${directory.slice(home.length)}` : directory;
    // "self" is too common a word.
    const spellings = [name === SELF ? `\`${name}\`` : name, directory, short];
    return spellings.some((it) => names(text, it));
  });
}

/** For each line: the projects that it names, or else those of its headings, or of the file's name. */
export function projectsByLine({ path, lines }: Note, projects: Project[]): Project[][] {
  const byLevel = [projectsIn(basename(path), projects)];
  return lines.map((line) => {
    const own = projectsIn(line, projects);
    const level = /^#{1,6}(?=\s)/.exec(line)?.[0].length;
    if (level) {
      byLevel.length = level;
      byLevel.push(own);
    }
    return own.length > 0 ? own : (byLevel.findLast((it) => it?.length > 0) ?? []);
  });
}

/** Those nearest the top, from the directory. Links are left out. */
export function filesOfProject(directory: string): string[] {
  const [files, folders] = [[] as string[], [""]];
  for (const folder of folders) {
    try {
      for (const entry of readdirSync(join(directory, folder), { withFileTypes: true })) {
        const isWanted = !GENERATED.test(entry.name) && folders.length < MOST_FOLDERS;
        if (entry.isFile()) files.push(join(folder, entry.name));
        else if (entry.isDirectory() && isWanted) folders.push(join(folder, entry.name));
      }
    } catch {
      // What cannot be listed verifies nothing, and its statements count as unverified.
    }
    if (files.length >= MOST_FILES) break;
  }
  return files.slice(0, MOST_FILES);
}
