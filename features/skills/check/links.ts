// Links and paths that lead nowhere. Only what must lie on this machine is judged: `/etc/nginx` or
// `src/app.ts` may belong to a server or a project, and no web address is ever fetched.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { resolvePath } from "../../../core/system/paths.ts";
import { type Finding, finding } from "./finding.ts";
import { isHypothetical, type Note } from "./notes.ts";
import type { Phrases } from "./wording.ts";

/** A pattern, a variable or a name to be filled in. */
const TEMPLATE =
  /[*?{}<>[\]$|…]|\.{3}|\/[A-Z]{3,}\/|YYYY|\b(NAME|TOPIC|DATE|URL)\b|[xX]{3}|\b(foo|example\.|path\/to|(my|your|some)[-_])/;
/** The line makes the file, or puts it on another machine. */
const ELSEWHERE =
  /\b(creates?|to build|writes?|saves?|generates?|outputs?|ssh|server|remote|vps|container)\b|创建|写入|保存|生成|输出|服务器|远程|容器/i;
/** A skill's usual folders. A link into any other that it lacks is into the code that it describes. */
const SKILL_FOLDERS = /^(\.\.|references?|scripts|assets|templates|resources)$/;
const OWN_FOLDERS = /^(\.\/)?(memory\/long|skills|todo)\/./;
/** By its name, the note tells of files that are yet to be made. */
const PLAN = /(?<![a-z])(plans?|specs?|drafts?|proposals?|roadmap|ideas)(?![a-z])|计划|方案|草稿/i;
const LIST_ITEM = /^\s*([-*+]|\d+[.)])\s/;

const INSTRUCTIONS_OR_CODE = /\.(md|py|sh|[cm]?[jt]s)$/;

function decoded(address: string): string {
  try {
    return decodeURIComponent(address);
  } catch {
    // A file's name may hold a bare percent sign.
    return address;
  }
}

/** The line, and the one that introduces its list. */
function withLeadIn(lines: string[], index: number): string[] {
  const line = lines[index] ?? "";
  const above = LIST_ITEM.test(line) ? lines.slice(0, index) : [];
  const head = above.findLast((it) => it.trim() && !LIST_ITEM.test(it)) ?? "";
  return /[:：][*\s]{0,3}$/.test(head) ? [line, head] : [line];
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

  const skills = [...new Set(notes.flatMap(({ skill }) => skill ?? []))];

  /** It may be the file of another skill, which its `paragraph` names. */
  function exists(note: Note, target: string, paragraph = ""): boolean {
    const paths = [target, target.replace(/:\d+(:\d+|-\d+)?$/, "")];
    const named = skills.filter((it) => paragraph.includes(basename(it)));
    const bases = [dirname(note.path), note.skill ?? "", "", ...named].map((it) =>
      join(workspace, it),
    );
    return paths.some((path) =>
      bases.some((base) => [resolvePath(base, path), join(base, path)].some(existsSync)),
    );
  }

  function isLocal(note: Note, path: string): boolean {
    // A day tells of files as they were.
    if (note.kind === "day" || /\s/.test(path) || TEMPLATE.test(path)) return false;
    // A skill also names the files that it is about to make, so only its own folders count.
    if (note.skill) {
      // Its other pages describe other folders, and its settings and data are made on first use.
      if (note.path !== `${note.skill}/SKILL.md` || !INSTRUCTIONS_OR_CODE.test(path)) return false;
      const folder = /^(?:\.\/)?(\w[\w-]*)\/./.exec(path)?.[1];
      return folder !== undefined && existsSync(join(workspace, note.skill, folder));
    }
    if (PLAN.test(note.path)) return false;
    if (["~/", `${home}/`, `${workspace}/`].some((it) => path.startsWith(it))) return true;
    return OWN_FOLDERS.test(path) || (note.kind === "manual" && path.startsWith("./"));
  }

  function isLinked(note: Note, target: string): boolean {
    if (!target || TEMPLATE.test(target)) return false;
    if (/^([a-z][a-z\d+-]*:|\/\/|www\.)/i.test(target)) return false;
    // `[title](url)` shows how a link is written.
    if (/^(url|link|链接)$/i.test(target)) return false;
    // A page that was pasted from the web links from its site's root.
    if (target.startsWith("/")) return existsSync(`/${target.split("/")[1]}`) && !note.skill;
    // A README reaches its forge's pages so.
    if (/^\.\.\/\.\.\/(issues|pulls|wiki|releases|actions|discussions)\b/.test(target))
      return false;
    if (!note.skill) return true;
    // What is copied into a project links to that project's files.
    if (/\/assets\/|example|template/i.test(note.path.slice(note.skill.length))) return false;
    if (basename(note.skill) === "template") return false;
    const folder = /^([^/]+)\//.exec(target.replace(/^\.\//, ""))?.[1];
    if (folder === undefined) return target.includes(".");
    return SKILL_FOLDERS.test(folder) || exists(note, folder);
  }

  /** The agent reads only those pages of a skill to which its SKILL.md leads. */
  function isRead({ skill, path }: Note): boolean {
    const main = notes.find((it) => it.path === `${skill}/SKILL.md`);
    return !main || main.path === path || main.text.includes(basename(path));
  }

  return notes.filter(isRead).flatMap((note) => {
    const found = new Map<string, Finding>();
    for (const { children, map, content } of parser.parse(note.text, {})) {
      for (const token of children ?? []) {
        const href = String(token.attrGet("href") ?? token.attrGet("src") ?? "");
        const target = href ? decoded(href.replace(/[#?].*/s, "")) : token.content;
        const isJudged = href
          ? isLinked(note, target)
          : token.type === "code_inline" && isLocal(note, target);
        if (!isJudged || found.has(target) || exists(note, target, href ? "" : content)) continue;
        const index = note.lines.findIndex(
          (it, at) => at >= (map?.[0] ?? 0) && it.includes(href || target),
        );
        const lines = href ? [note.lines[index] ?? ""] : withLeadIn(note.lines, index);
        const prose = lines.join("\n").replace(/`[^`]*`/g, "");
        // A link in a note is there to be followed, whatever is said around it.
        if ((note.skill || !href) && lines.some(isHypothetical)) continue;
        if (!href && ELSEWHERE.test(prose)) continue;
        const [kind, say] = href
          ? (["dead-link", words.link] as const)
          : (["dead-path", words.path] as const);
        const place = { path: note.path, line: index + 1 || undefined };
        found.set(target, finding(kind, place, target, say(target, note.path)));
      }
    }
    return [...found.values()];
  });
}
