import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openRepository } from "../../../features/changes/index.ts";
import { folderWith } from "./files.ts";

function repository() {
  const folder = folderWith({ a: "0", "note.md": "0" });
  for (const line of ["init -qb main", "add .", "commit -qm first"]) folder.git(...line.split(" "));
  folder.write("note.md", "1");
  const draft = { paths: ["note.md"], subject: "Note", kind: "memory" };
  return { ...folder, commit: () => openRepository(folder.root).commit(draft) };
}

test("the locks that a killed git left do not stop a commit", async () => {
  const { write, commit, git } = repository();
  for (const lock of ["index.lock", "refs/heads/main.lock"]) write(`.git/${lock}`, "");
  await commit();
  expect(git("log", "-1", "--format=%s") + git("status", "--short")).toBe("Note\n");
});

test("the lock of a git that waits for its editor stays", async () => {
  const { root, commit } = repository();
  const args = ["-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-a"];
  const env = { PATH: process.env.PATH, GIT_EDITOR: "echo; read end; :" };
  const person = spawn("git", args, { cwd: root, env });
  await once(person.stdout, "data");
  try {
    await expect(commit()).rejects.toThrow("index.lock");
    expect(fs.existsSync(join(root, ".git/index.lock"))).toBe(true);
  } finally {
    person.stdin.end();
    await once(person, "exit");
  }
});
