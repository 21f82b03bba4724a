// Skills from a folder or a git address. Nothing of theirs is run, only the files that were
// inspected are copied, and a skill appears in the workspace whole or not at all.
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { Check } from "../../../core/ports/check.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { git } from "../../../core/system/git.ts";
import { readSkill } from "./format.ts";
import { filesOfSkill, inspectSkill } from "./inspect.ts";
import { wording } from "./wording.ts";

export interface Installation {
  name: string;
  outcome: "installed" | "refused" | "present";
  checks: Check[];
}

export interface InstallOptions {
  /** The skills to take, where the source holds several. */
  only?: string[];
  replace?: boolean;
  /** The person has read what the scan found, and wants the skill all the same. */
  trust?: boolean;
}

const GIT_ADDRESS = /^((https?|ssh|git|file):\/\/|[\w.-]+@[\w.-]+:)/;

function withoutPassword(text: string): string {
  return text.replace(/:\/\/[^\s/@]+@/g, "://");
}

async function fetchSource(source: string, scratch: string): Promise<string> {
  if (!GIT_ADDRESS.test(source)) {
    if (!existsSync(source)) throw new Error(`${source} is neither a folder nor a git address.`);
    return statSync(source).isDirectory() ? resolve(source) : resolve(source, "..");
  }
  // The address of a folder as GitHub shows it.
  const [, address = source, branch, inside = ""] =
    /^(https:\/\/github\.com\/[^/]+\/[^/]+)\/tree\/([^/]+)\/?(.*)$/.exec(source) ?? [];
  const options = ["--depth=1", "--progress", ...(branch ? [`--branch=${branch}`] : [])];
  await git(scratch, ["clone", ...options, "--", address, "source"]).catch((error) => {
    const cause = /fatal: (.*)/.exec(reasonOf(error))?.[1] ?? reasonOf(error);
    throw new Error(withoutPassword(`Could not clone ${source}: ${cause}`));
  });
  return join(scratch, "source", inside);
}

/** The folders with a SKILL.md, without those that lie inside another skill. */
function skillFolders(root: string): string[] {
  const found = filesOfSkill(root)
    .filter(({ path }) => basename(path) === "SKILL.md")
    .map(({ path }) => path.slice(0, -"SKILL.md".length));
  return found
    .filter((folder) => !found.some((other) => other !== folder && folder.startsWith(other)))
    .map((folder) => resolve(root, folder));
}

/** The agent calls a skill by its folder, so any name is made into one that can be typed. */
function folderName(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? []).join("-").slice(0, 64);
}

function place(folder: string, target: string): void {
  const parent = resolve(target, "..");
  mkdirSync(parent, { recursive: true });
  const draft = mkdtempSync(join(parent, ".adding-"));
  for (const { path } of filesOfSkill(folder)) cpSync(join(folder, path), join(draft, "new", path));
  if (existsSync(target)) renameSync(target, join(draft, "old"));
  renameSync(join(draft, "new"), target);
  rmSync(draft, { recursive: true });
}

export async function installSkills(
  source: string,
  workspace: string,
  { only = [], replace, trust }: InstallOptions = {},
): Promise<Installation[]> {
  const scratch = mkdtempSync(join(tmpdir(), "spotter-skill-"));
  try {
    const found = await Promise.all(
      skillFolders(await fetchSource(source, scratch)).map(async (folder) => {
        const { name = "" } = await readSkill(folder, "en");
        const own = basename(folder === join(scratch, "source") ? source : folder, ".git");
        return { folder, name: folderName(name) || folderName(own) || "skill" };
      }),
    );
    const shown = withoutPassword(source);
    if (found.length === 0) throw new Error(`${shown} holds no SKILL.md.`);
    const missing = only.find((name) => !found.some((it) => it.name === name));
    if (missing) {
      const names = found.map(({ name }) => name).join(", ");
      throw new Error(`${shown} has no skill ${missing}. It has: ${names}.`);
    }
    const results: Installation[] = [];
    for (const { folder, name } of found) {
      if (only.length > 0 && !only.includes(name)) continue;
      const checks = await inspectSkill(folder, { isChosen: true, language: "en" });
      const excused = trust ? wording.en.checks.scan : undefined;
      const target = join(workspace, "skills", name);
      let outcome: Installation["outcome"] = "installed";
      if (checks.some((it) => it.state === "failed" && it.name !== excused)) outcome = "refused";
      else if (existsSync(target) && !replace) outcome = "present";
      else place(folder, target);
      results.push({ name, outcome, checks });
    }
    return results;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
