// Make targets that a note names, held against the Makefiles. A target is missing only where it is
// plain whose Makefile is meant, and that file has no target whose name is worked out by make.
import { join } from "node:path";
import type { Project } from "../../../core/ports/people.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { makefilesIn } from "../../projects/index.ts";
import { finding } from "./finding.ts";
import { isHypothetical, type Note } from "./notes.ts";
import type { Comparison } from "./statements.ts";
import { projectsByLine } from "./subjects.ts";
import type { Phrases } from "./wording.ts";

const COMMAND =
  /`(?:cd (?<entered>[^\s`]+) && )?make (?:-C (?<given>[^\s`]+) )?(?<target>[\p{Ll}\p{Lo}\d][\p{Ll}\p{Lo}\d_.-]*)(?: [^`]*)?`/gu;

interface Makefile {
  targets: string[];
  isComplete: boolean;
}

async function makefileOf(directory: string): Promise<Makefile> {
  const files = await makefilesIn(directory);
  const targets = files.flatMap(({ names }) => names);
  const isComputed =
    targets.some((it) => /^%$|%-|-%|\$|^\.DEFAULT$/.test(it)) ||
    files.some(({ includes }) => includes.some((it) => /[$*]/.test(it)));
  return { targets, isComplete: targets.length > 0 && !isComputed };
}

export async function compareTargets(
  workspace: string,
  notes: Note[],
  projects: Project[],
  words: Phrases,
): Promise<Comparison[]> {
  const read = new Map<string, Promise<Makefile>>();
  function makefile(directory: string): Promise<Makefile> {
    const found = read.get(directory) ?? makefileOf(directory);
    read.set(directory, found);
    return found;
  }

  const comparisons: Comparison[] = [];
  for (const note of notes) {
    for (const [index, named] of projectsByLine(note, projects).entries()) {
      const [text, place] = [note.lines[index] ?? "", { path: note.path, line: index + 1 }];
      for (const { groups: { entered, given = entered, target = "" } = {} } of text.matchAll(
        COMMAND,
      )) {
        const folders = (named.length > 0 ? named : projects).map((it) => it.directory);
        const possible = given ? [resolvePath(workspace, given)] : [...folders, workspace];
        const makefiles = await Promise.all(possible.map(makefile));
        if (makefiles.some(({ targets }) => targets.includes(target))) {
          comparisons.push(place);
          continue;
        }
        // `shop-up` belongs where `shop-start` is.
        const family = /^.+-/.exec(target)?.[0];
        const meant = possible.find((directory, at) => {
          const { targets = [], isComplete } = makefiles[at] ?? {};
          if (!isComplete) return false;
          if (given || (family && targets.some((it) => it.startsWith(family)))) return true;
          if (named.length > 0) return named.length === 1 && at === 0;
          return directory === workspace && note.kind === "manual";
        });
        if (!meant || isHypothetical(text)) continue;
        const said = words.target(target, join(meant, "Makefile"), note.path);
        comparisons.push({ ...place, fault: finding("target-missing", place, target, said) });
      }
    }
  }
  return comparisons;
}
