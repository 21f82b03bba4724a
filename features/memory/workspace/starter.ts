// The starter files reach the workspace once. An upgrade replaces a file only while it is still,
// byte for byte, what Spotter put there, and never brings back one that was deleted.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { filesUnder, readText, writeWhole } from "./files.ts";

/** The hash of each file as Spotter last wrote it. It lives in the workspace, to move with it. */
const MANIFEST = ".starter.json";
/** Folders of the program, and where each goes in the workspace. */
const SOURCES = { "dist/starter": "", skills: "skills/", memory: "memory/", todo: "todo/" };

function hashOf(content: Buffer): string {
  return sha256(content, 16);
}

function readManifest(workspace: string): Record<string, string> {
  try {
    return { ...JSON.parse(readText(join(workspace, MANIFEST)) ?? "{}") };
  } catch {
    // Without it, every file that is present counts as the user's, which is the safe side.
    return {};
  }
}

/** Whether the workspace is the user's own. One that is missing or empty becomes Spotter's. */
export function isAdopted({ adopted, workspace }: Pick<Home, "adopted" | "workspace">): boolean {
  if (!adopted || !existsSync(workspace) || existsSync(join(workspace, MANIFEST))) return false;
  return readdirSync(workspace).length > 0;
}

/** Makes the directory's `skills/` the place where Claude Code looks. */
function linkSkills(directory: string): string[] {
  const link = join(directory, ".claude", "skills");
  if (lstatSync(link, { throwIfNoEntry: false })) return [];
  mkdirSync(dirname(link), { recursive: true });
  symlinkSync(join("..", "skills"), link, "dir");
  return [".claude/skills"];
}

/** Brings the workspace up to the program's starter files. Gives the paths that it wrote. */
export function installStarter(program: string, workspace: string): string[] {
  const manifest = readManifest(workspace);
  // Written first, so that a crash half-way cannot make the directory look like the user's own.
  if (!existsSync(join(workspace, MANIFEST))) writeWhole(join(workspace, MANIFEST), "{}\n");
  const written: string[] = [];
  for (const [source, prefix] of Object.entries(SOURCES)) {
    for (const name of filesUnder(join(program, source))) {
      const [from, path] = [join(program, source, name), prefix + name];
      const content = readFileSync(from);
      if (manifest[path] === hashOf(content)) continue;
      const target = join(workspace, path);
      const present = existsSync(target) ? hashOf(readFileSync(target)) : undefined;
      if (present !== manifest[path] && present !== hashOf(content)) continue;
      writeWhole(target, content, lstatSync(from).mode);
      manifest[path] = hashOf(content);
      written.push(path);
    }
  }
  if (written.length > 0) {
    writeWhole(join(workspace, MANIFEST), `${JSON.stringify(manifest, undefined, 2)}\n`);
    written.push(MANIFEST);
  }
  return [...written, ...linkSkills(workspace)];
}
