// Ports that a note gives for a project, held against the project's own files. A port is wrong only
// if those files set others and hold that number nowhere.
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Project } from "../../../core/ports/people.ts";
import { finding } from "./finding.ts";
import { isHypothetical, type Note } from "./notes.ts";
import type { Comparison } from "./statements.ts";
import { filesOfProject, projectsByLine } from "./subjects.ts";
import type { Phrases } from "./wording.ts";

const STATED =
  /(?:\bport\b(?: is)?|端口号?[是为]?|\blocalhost:|127\.0\.0\.1:|(?<=\bon ):)[\s:=*`]{0,5}(\d{2,5})(?!\d|\.\d)|(?<![\d.])(\d{2,5})`? ?端口/gi;
const SET =
  /(?:(?<![a-zA-Z])[pP]ort|(?<![A-Z])PORT|[a-z]Port|\b[lL]isten|\bEXPOSE|localhost:|0\.0\.0\.0:|127\.0\.0\.1:|http\.server)[\s"'=:?|(-]{0,8}(\d{2,5})\b|^[ \t]*- ["']?(\d{2,5}):\d{2,5}\b/gm;
/** A port of something that the project only uses, or of another machine. */
const ANOTHERS =
  /\b(ssh|proxy|tunnel|nginx|caddy|database|db|postgres\w*|mysql|redis|mongo\w*|smtp|prod\w*|staging|remote|vps)\b|代理|隧道|数据库|线上|生产|远程/i;
const NO_SETUP =
  /\.(md|txt|csv|log|lock|svg|png|jpe?g|pdf|db|sqlite)$|lock\.|(^|\/)tests?\/|\.test\./i;
const MOST_BYTES = 200_000;

interface Setup {
  /** Each with the file that sets it. */
  ports: Map<string, string>;
  numbers: Set<string>;
}

async function setupOf({ directory }: Project): Promise<Setup> {
  const setup: Setup = { ports: new Map(), numbers: new Set() };
  for (const path of filesOfProject(directory).filter((it) => !NO_SETUP.test(it))) {
    const file = join(directory, path);
    const text = await stat(file)
      .then(({ size }) => (size > MOST_BYTES ? "" : readFile(file, "utf8")))
      // A file that cannot be read sets no port.
      .catch(() => "");
    for (const [, named, mapped = ""] of text.matchAll(SET)) {
      if (!setup.ports.has(named ?? mapped)) setup.ports.set(named ?? mapped, path);
    }
    for (const [number] of text.matchAll(/\b\d{2,5}\b/g)) setup.numbers.add(number);
  }
  return setup;
}

export async function comparePorts(
  notes: Note[],
  projects: Project[],
  words: Phrases,
): Promise<Comparison[]> {
  const setups = new Map<Project, Setup>();
  const comparisons: Comparison[] = [];
  for (const note of notes) {
    for (const [index, [project, another]] of projectsByLine(note, projects).entries()) {
      const text = (note.lines[index] ?? "").normalize("NFKC");
      if (!project || another) continue;
      for (const [, after, before = ""] of text.matchAll(STATED)) {
        const [port, place] = [after ?? before, { path: note.path, line: index + 1 }];
        const setup = setups.get(project) ?? (await setupOf(project));
        setups.set(project, setup);
        const actual = [...setup.ports].slice(0, 3).map(([it, file]) => `${it} (${file})`);
        const isOpen = setup.numbers.has(port) || ANOTHERS.test(text) || isHypothetical(text);
        if (setup.ports.has(port)) comparisons.push(place);
        else if (actual.length > 0 && !isOpen) {
          const said = words.port(project.name, port, actual.join(", "), note.path);
          const fault = finding("port-differs", place, `${project.name} ${port}`, said);
          comparisons.push({ ...place, fault });
        }
      }
    }
  }
  return comparisons;
}
