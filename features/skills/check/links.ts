// Links and paths that lead nowhere. Only what must lie on this machine is judged: `/etc/nginx` or
// `src/app.ts` may belong to a server or a project, and no web address is ever fetched.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { resolvePath } from "../../../core/system/paths.ts";
import { type Finding, finding } from "./finding.ts";
import { MANUALS, type Note } from "./notes.ts";
import type { Phrases } from "./wording.ts";

/** A pattern, a variable or a name to be filled in. */
const TEMPLATE = /[*?{}<>$|…]|\.{3}|\/[A-Z]{3,}\/|YYYY|\b(NAME|TOPIC|DATE|URL)\b/;
const OWN_FOLDERS = /^(\.\/)?(memory\/long|skills|todo)\//;

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    // A file's name may hold a bare percent sign.
    return address;
  }
}

export async function findDeadLinks(
  workspace: string,
  notes: Note[],
  words: Phrases,
): Promise<Finding[]> {
  // Not the chat's parser, which shows a link's definition as text and does not follow it.
  const { default: MarkdownIt } = await import("markdown-it");
  const parser = new MarkdownIt();
  parser.normalizeLink = (href) => href;
  const home = homedir();

  function exists(note: Note, target: string): boolean {
    const paths = [target, target.replace(/:\d+(:\d+|-\d+)?$/, "")];
    const bases = [dirname(note.path), note.skill ?? "", ""].map((it) => join(workspace, it));
    return paths.some((path) =>
      bases.some((base) => [resolvePath(base, path), join(base, path)].some(existsSync)),
    );
  }

  function isLocal(note: Note, path: string): boolean {
    if (/\s/.test(path) || TEMPLATE.test(path)) return false;
    // A skill also names the files that it is about to make, so only its own folders count.
    if (note.skill) {
      const folder = /^(?:\.\/)?(\w[\w-]*)\/./.exec(path)?.[1];
      return folder !== undefined && existsSync(join(workspace, note.skill, folder));
    }
    if (["~/", `${home}/`, `${workspace}/`].some((it) => path.startsWith(it))) return true;
    return OWN_FOLDERS.test(path) || (MANUALS.includes(note.path) && path.startsWith("./"));
  }

  return notes.flatMap((note) => {
    const found: Finding[] = [];
    const at = (text: string): Pick<Finding, "path" | "line"> => ({
      path: note.path,
      line: note.lines.findIndex((line) => line.includes(text)) + 1 || undefined,
    });
    for (const token of parser.parse(note.text, {}).flatMap(({ children }) => children ?? [])) {
      const href = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
      if (href) {
        const target = decoded(href.replace(/[#?].*/s, ""));
        const isWeb = /^([a-z][a-z\d+-]*:|\/\/|www\.)/i.test(target);
        const isExample = TEMPLATE.test(target) || (note.skill && !/[./]/.test(target));
        if (!target || isWeb || isExample || exists(note, target)) continue;
        found.push(finding("dead-link", at(href), target, words.link(target, note.path)));
      } else if (token.type === "code_inline") {
        const path = token.content;
        if (!isLocal(note, path) || exists(note, path)) continue;
        found.push(finding("dead-path", at(path), path, words.path(path, note.path)));
      }
    }
    return found;
  });
}
