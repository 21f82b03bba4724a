// A sandbox cannot guard a repository that a command has yet to make. So what git would execute in
// a new one is found afterwards.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "../../../core/system/process.ts";

/** What `git init`, `clone`, `remote add`, `branch` and an author's name leave. None runs a program. */
const PLAIN_KEY = new RegExp(
  "^(core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|" +
    "symlinks|autocrlf)|extensions\\.(objectformat|refstorage)|user\\.(name|email)|" +
    "remote\\..+\\.(url|fetch)|branch\\..+\\.(remote|merge)|init\\.defaultbranch|commit\\.gpgsign)$",
);

/** The hooks of the repository in this folder, and its config if that holds more than plain keys. */
export async function executedInRepository(folder: string): Promise<string[]> {
  const [config, hooks] = [join(folder, ".git/config"), join(folder, ".git/hooks")];
  const { stdout } = await runProgram(["git", "config", "--file", config, "--name-only", "--list"]);
  const isPlain = stdout.split("\n").every((key) => !key || PLAIN_KEY.test(key));
  return [...(isPlain ? [] : [config]), ...hooksIn(hooks).map((name) => join(hooks, name))];
}

function hooksIn(folder: string): string[] {
  try {
    return readdirSync(folder).filter((name) => !name.includes("."));
  } catch {
    return []; // There is no such folder.
  }
}
