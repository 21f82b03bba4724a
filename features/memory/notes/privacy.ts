// What a run that is not the owner's alone may read unasked: nothing of the owner's notes, and no
// file of secrets. A link, another letter case or a search of the folder above changes nothing.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { extname, join } from "node:path";
import type { Run, Work } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import type { ScopePart } from "../../../core/ports/scope.ts";
import { git, namesIn } from "../../../core/system/git.ts";
import { isInside, mayBeInside, realPath, resolvePath } from "../../../core/system/paths.ts";
import { isSecretFile, isSecretFileName } from "../../../core/system/secrets.ts";
import type { Guarding } from "../../runs/index.ts";
import { CAPS, ownFiles, SHARED_FOLDER } from "./layout.ts";
import { wording } from "./wording.ts";

/** A folder with more entries is taken to hold a secret. */
const MOST_ENTRIES = 50_000;
/** Shell lines that read a folder's files, or their history. A line's first `grep` or `git` counts. */
const SEARCHES =
  /^(?=(.*?\be?grep)\s)\1.*\s(-\w*[rR]|--recursive)|^(?=(.*?\bgit)\s)\3.*\s(grep|log|show|diff)\b|\b(rg|ag|ack|xargs|tar|zip)\s|\s-exec\s|\*/m;

/** The lists and git's history say as much about the owner as the notes do. */
function privateFolders(workspace: string): string[] {
  return ["memory", "todo", ".git", "CLAUDE.local.md", ...ownFiles(workspace)].map((name) =>
    join(workspace, name),
  );
}

/** An owner's rule may give a run more rights, where only the owner reads its result. */
function isEntrusted({ audience, permissions }: Work): boolean {
  return audience === "owner" && permissions !== "read" && permissions !== "ask";
}

export function privateScope(workspace: string, work: Work): ScopePart | undefined {
  if (seesPrivate(work) || isEntrusted(work)) return undefined;
  const shared = join(workspace, SHARED_FOLDER);
  const capped = Object.keys(CAPS).map((path) => join(workspace, path));
  // Those two may be links that lead out of memory.
  const hidden = [...privateFolders(workspace), ...capped.filter((it) => realPath(it) !== it)];
  return { hidden, shown: isPrivate(workspace, shared) ? [] : [shared] };
}

/** A link in the shared folder shares nothing, and neither does that folder as a link. */
function isPrivate(workspace: string, path: string): boolean {
  const shared = join(realPath(join(workspace, "memory")), SHARED_FOLDER.split("/")[1] ?? "");
  if (realPath(shared) === shared && isInside(shared, path)) return false;
  const capped = Object.keys(CAPS).map((path) => join(workspace, path));
  return [...privateFolders(workspace), ...capped].some((it) => mayBeInside(it, path));
}

/** Gives nothing if there are too many to tell. A file has none. */
async function secretFilesUnder(folder: string): Promise<string[] | undefined> {
  const [found, folders] = [[] as string[], [""]];
  let count = 0;
  for (const way of folders) {
    // What cannot be listed cannot be searched either.
    const entries = await readdir(join(folder, way), { withFileTypes: true }).catch(() => []);
    count += entries.length;
    if (count > MOST_ENTRIES) return undefined;
    for (const entry of entries) {
      const path = join(way, entry.name);
      if (isSecretFileName(entry.name)) found.push(path);
      else if (entry.isDirectory() && !/^(\.git|node_modules|\.venv)$/.test(entry.name))
        folders.push(path);
    }
  }
  return found;
}

/** A search leaves out what git ignores, unless its own pattern names it. */
async function searchesSecrets(folder: string, input: unknown): Promise<boolean> {
  const secrets = await secretFilesUnder(folder);
  if (!secrets || secrets.length === 0) return !secrets;
  const { glob } = (input ?? {}) as { glob?: unknown };
  if (glob) {
    const endings = /^(?:[\w*-]+\/)*\*\.(\w+|\{[\w,]+\})$/.exec(String(glob))?.[1]?.match(/\w+/g);
    const endingOf = (path: string): string => extname(`x${path}`).slice(1) || "?";
    return !endings || secrets.some((it) => endings.includes(endingOf(it.replace("/.", "."))));
  }
  const list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const ignored = namesIn(await git(folder, list, { accepts: [128] }));
  const isIgnored = (path: string): boolean =>
    ignored.some((it) => it === path || (it.endsWith("/") && `${path}/`.startsWith(it)));
  return !secrets.every(isIgnored);
}

/** What a shell line may name. Only the sandbox knows what it really opens. */
function pathsIn(line: string, directory: string): string[] {
  return line
    .replace(/["'\\]/g, "")
    .split(/[\s;&|()<>`=:]+/)
    .filter(Boolean)
    .map((word) => resolvePath(directory, word));
}

/** The folders whose files the call reads without naming them. Glob gives only names. */
function searchedBy(run: Run, call: ToolCall, named: string[]): string[] {
  if (call.kind === "read") return call.tool === "Glob" ? [] : call.paths;
  // Anyone else's shell lines are asked about anyway, unless their rule says otherwise.
  if (run.trust !== "owner" || !SEARCHES.test(call.command ?? "")) return [];
  const folders = named.filter((path) => existsSync(`${path}/`));
  return folders.length > 0 ? folders : [run.directory ?? "/"];
}

/** Spotter's own errands have nobody to ask, and what they read may end up in a note. */
async function guardErrand({ kind, tool, paths, input }: ToolCall): Promise<Guarding | undefined> {
  if (kind !== "read" || tool === "Glob") return undefined;
  const searches = await Promise.all(paths.map((path) => searchesSecrets(path, input)));
  if (!paths.some(isSecretFile) && !searches.includes(true)) return undefined;
  const reason = "This would read a file of secrets. Search a folder that has none, or only *.md.";
  return { decision: "deny", reason };
}

export async function guardPrivate(
  workspace: string,
  run: Run,
  call: ToolCall,
): Promise<Guarding | undefined> {
  const refusal = run.priority === "housekeeping" ? await guardErrand(call) : undefined;
  if (refusal) return refusal;
  // The sandbox hides all this from a command in it.
  if (seesPrivate(run) || call.sandbox) return undefined;
  const words = wording[run.language ?? "en"];
  const paths = [...call.paths, ...pathsIn(call.command ?? "", run.directory ?? workspace)];
  const searched = searchedBy(run, call, paths);
  const readsNotes =
    paths.some((path) => isPrivate(workspace, path)) ||
    searched.some((path) =>
      ["memory", ...ownFiles(workspace)].some((it) => mayBeInside(path, join(workspace, it))),
    );
  if (readsNotes && !isEntrusted(run)) return { decision: "ask", reason: words.private };
  const isHidden = run.sandbox === true && run.audience === "owner";
  const searches = await Promise.all(
    (isHidden ? [] : searched).map((path) =>
      searchesSecrets(path, call.command ? { glob: "*" } : call.input),
    ),
  );
  const readsSecrets = paths.some(isSecretFile) || searches.includes(true);
  return readsSecrets ? { decision: "ask", reason: words.secrets } : undefined;
}
