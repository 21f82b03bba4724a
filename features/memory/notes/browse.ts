// Memory, lists and skills for the console: their files, and each one's history. Only a path that
// the list gives can be read, so no request leaves these folders or follows a link.
import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { type infer as Infer, object, string } from "zod";
import type { Action, Base } from "../../../core/domain/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { git, PLAIN_DIFF } from "../../../core/system/git.ts";
import { maskPatch, parsePatch } from "../../changes/index.ts";
import { LISTS, parseTodos, type Todo } from "../todo/parse.ts";
import { filesUnder, linesOf, readText } from "../workspace/index.ts";
import { addEditing, versionOf } from "./editing.ts";
import { GONE } from "./forgotten.ts";
import { CAPS, isLasting, isOutsideNote, ownFiles, ROOT_FILES, sizeOf } from "./layout.ts";
import { type Notes, today } from "./notes.ts";

export interface WorkspaceFile {
  path: string;
  level: "long" | "scratch" | "outside" | "archive" | "todo" | "skill";
  bytes: number;
  changedAt: number;
  /** Of a capped file, in characters. */
  size?: number;
  cap?: number;
}

export interface OpenedFile extends WorkspaceFile {
  text: string;
  whole: boolean;
  /** What `memory.write` must be given. Only a file that it can write has one. */
  version?: string;
  /** Of a list. */
  todos?: Todo[];
}

export interface FoundLine {
  path: string;
  line: number;
  text: string;
}

const MOST_FOUND = 100;
const FOLDERS = ["memory", "todo", "skills"];
const LONGEST = 200_000;
const Input = object({
  path: string().optional(),
  id: string().optional(),
  query: string().optional(),
});

function levelOf(path: string): WorkspaceFile["level"] {
  if (isLasting(path)) return "long";
  const [folder, part] = path.split("/");
  if (folder !== "memory") return folder === "todo" ? "todo" : "skill";
  if (isOutsideNote(path)) return "outside";
  return part === "archive" ? part : "scratch";
}

export function addBrowsing(base: Base, notes: Notes): void {
  const { actions, home, secrets } = base;
  const { repository, forgotten } = notes;
  const { workspace } = home;
  const mask = (text: string): string => secrets.mask(forgotten.hide(text));
  const add = (name: string, run: Action<Infer<typeof Input>>["run"]): void =>
    actions.add({ name, input: Input, who: ["owner"], console: true, run });
  const paths = (): string[] =>
    FOLDERS.flatMap((folder) =>
      filesUnder(join(workspace, folder)).map((name) => `${folder}/${name}`),
    )
      .filter((path) => !path.includes("/."))
      .concat(ownFiles(workspace).filter((path) => lstatSync(join(workspace, path)).isFile()));

  function describe(path: string): WorkspaceFile {
    const { size: bytes, mtimeMs: changedAt } = statSync(join(workspace, path));
    const cap = CAPS[path];
    const size = cap && sizeOf(readText(join(workspace, path)) ?? "");
    return { path, level: levelOf(path), bytes, changedAt, size, cap };
  }

  /** A deleted file has a history too, so this asks less than `paths` does. */
  function scopeOf(path: string | undefined): string[] {
    if (path === undefined) return [...FOLDERS, ...ROOT_FILES];
    if (ROOT_FILES.includes(path)) return [path];
    const parts = path.split("/");
    if (FOLDERS.includes(parts[0] ?? "") && !parts.includes("..")) return [path];
    throw new Error(`Give a path under ${FOLDERS.join("/, ")}/.`);
  }

  /** Saving a text that was cut or masked would lose what was left out. Skills need a trial. */
  function editable(path: string): string | undefined {
    if (!paths().includes(path) || levelOf(path) === "skill") return undefined;
    const text = readText(join(workspace, path)) ?? "";
    return text.length <= LONGEST && !text.includes("\0") && mask(text) === text ? text : undefined;
  }

  /** The lines that hold every word. Unlike recall, it reads lists and skills too. */
  function find(query: string): FoundLine[] {
    const fold = (text: string): string => text.normalize("NFKC").toLowerCase();
    const words = fold(query).split(/\s+/).filter(Boolean);
    const fits = (text: string): boolean => words.every((word) => text.includes(word));
    const found: FoundLine[] = [];
    for (const path of words.length > 0 ? paths() : []) {
      const whole = readText(join(workspace, path)) ?? "";
      if (whole.includes("\0") || !fits(fold(whole))) continue;
      for (const [index, text] of linesOf(mask(whole)).entries()) {
        if (fits(fold(text))) found.push({ path, line: index + 1, text: excerpt(text, 200) });
        if (found.length === MOST_FOUND) return found;
      }
    }
    return found;
  }

  /** What was forgotten is known by its whole line. */
  function todosOf(path: string, text: string): Todo[] {
    const lines = linesOf(text);
    // An id comes from the words as they are in the file, so they are masked only afterwards.
    return parseTodos(text, today(base), path).map((todo) => {
      const line = lines[todo.line - 1] ?? "";
      return { ...todo, title: forgotten.hide(line) === line ? mask(todo.title) : GONE };
    });
  }

  addEditing(base, notes, editable);
  add("memory.find", ({ query = "" }) => find(query));
  add("memory.list", () => paths().map(describe));
  add("memory.read", ({ path = "" }): OpenedFile => {
    if (!paths().includes(path)) throw new Error(`There is no file "${path}" in memory.list.`);
    const text = readText(join(workspace, path)) ?? "";
    const shown = text.includes("\0") ? "" : text.slice(0, LONGEST);
    const version = editable(path) === text ? versionOf(text) : undefined;
    const isList = LISTS.some((it) => it === path);
    const todos = isList ? todosOf(path, shown) : undefined;
    return { ...describe(path), text: mask(shown), whole: shown === text, version, todos };
  });
  add("memory.history", async ({ path }) => {
    const scope = scopeOf(path);
    if (!(await repository.exists())) return [];
    const commits = await repository.history({ paths: scope, limit: 100 });
    return commits.map((commit) => ({ ...commit, subject: mask(commit.subject) }));
  });
  add("memory.diff", async ({ id = "", path }) => {
    const commit = await repository.find(id);
    if (!commit) throw new Error(`There is no change "${id}" in memory.history.`);
    const show = ["show", "--format=", "--relative", ...PLAIN_DIFF, commit.id, "--"];
    // A revert takes back all of a change, also its part in a file such as CLAUDE.md.
    const scope = path === undefined ? ["."] : scopeOf(path);
    const patch = maskPatch(mask(await git(workspace, [...show, ...scope])));
    return { ...commit, subject: mask(commit.subject), patch, diffs: parsePatch(patch) };
  });
}
