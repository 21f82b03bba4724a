// What is unfinished in the repositories that runs have worked in. Nothing is fetched.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { git } from "../../../core/system/git.ts";

export interface RepositoryState {
  name: string;
  /** Unset: git gave no answer. */
  branch?: string;
  changed: number;
  ahead: number;
  behind: number;
}

const MOST = 6;

async function stateOf(directory: string): Promise<RepositoryState[]> {
  const name = basename(directory);
  const options = { accepts: [128], timeoutMs: 2000 };
  const status = await git(directory, ["status", "--porcelain=2", "--branch"], options).catch(
    () => undefined, // Shown as a repository whose state is unknown.
  );
  if (status === undefined) return [{ name, changed: 0, ahead: 0, behind: 0 }];
  const branch = /^# branch\.head (.*)/m.exec(status)?.[1];
  if (!branch) return [];
  const [, ahead = 0, behind = 0] = /^# branch\.ab \+(\d+) -(\d+)/m.exec(status) ?? [];
  const changed = status.match(/^[^#\n]/gm)?.length ?? 0;
  return [{ name, branch, changed, ahead: Number(ahead), behind: Number(behind) }];
}

/** The first few that are repositories, in the order given. */
export async function repositoryStates(directories: string[]): Promise<RepositoryState[]> {
  const present = [...new Set(directories)].filter((it) => existsSync(it)).slice(0, MOST);
  return (await Promise.all(present.map(stateOf))).flat();
}
