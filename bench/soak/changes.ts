// A folder and a repository that rules watch, and in which orders appear.
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../../tests/support/world.ts";

export const FILE_RULE = { name: "by-command-file", on: { file: "drop/" } };
export const GIT_RULE = { name: "by-command-git", on: { git: "~/watched" } };

function git({ root, env }: World, ...args: string[]): void {
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
  execFileSync("git", ["-C", join(root, "watched"), ...identity, ...args], { env });
}

export function createWatched(world: World): void {
  mkdirSync(world.file("drop"), { recursive: true });
  mkdirSync(join(world.root, "watched"));
  git(world, "init", "-q", "-b", "main");
}

export function change(world: World, rule: string, order: string): void {
  if (rule === GIT_RULE.name) return git(world, "commit", "-q", "--allow-empty", "-m", order);
  writeFileSync(join(world.root, "draft"), order);
  renameSync(join(world.root, "draft"), world.file(`drop/${order}`));
}
