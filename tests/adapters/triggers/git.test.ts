import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { triggerChecks } from "../../../adapters/conformance/trigger.ts";
import { git } from "../../../adapters/triggers/git/index.ts";
import { scratch, watching } from "./trial.ts";

function repository(more = {}) {
  const directory = scratch();
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
  const run = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: directory, stdio: "pipe" });
  const commit = (message: string) => run("commit", "--allow-empty", "-m", message);
  run("init", "-b", "main");
  commit("First");
  return {
    plugin: git,
    on: { git: ".", ...more },
    directory,
    run,
    commit,
    happen: () => commit(randomUUID()),
    catchesUp: true,
  };
}

for (const { name, run } of triggerChecks(repository)) test(name, run);

test("only commits that reach the named branch count, each once", async () => {
  const repo = repository({ branch: "main" });
  const host = await watching(repo);
  repo.run("switch", "-c", "draft/one");
  repo.commit("Merged later");
  repo.run("switch", "-c", "draft/two");
  repo.commit("Never merged");
  repo.run("branch", "-f", "main", "draft/one");
  await expect
    .poll(() => host.stored)
    .toMatchObject([
      { type: "git.commit", payload: { subject: "Merged later", branch: "main", author: "Ada" } },
    ]);
});

test("with fetch, a commit on the remote is found", async () => {
  const [remote, local] = [repository(), repository({ fetch: "1s" })];
  local.run("remote", "add", "origin", remote.directory);
  const host = await watching(local);
  remote.commit("Pushed");
  await expect
    .poll(() => host.stored)
    .toMatchObject([{ payload: { subject: "Pushed", branch: "origin/main" } }]);
});

test("a folder that is no repository is named", async () => {
  const host = await watching({ plugin: git, on: { git: "." }, directory: scratch() });
  expect(host.problem).toContain("not a git repository");
});

test("old history is not new: fetched, checked out, or come back to", async () => {
  const [remote, local] = [repository(), repository()];
  const env = { ...process.env, GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" };
  const identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"];
  remote.run("switch", "--orphan", "ancient");
  execFileSync("git", [...identity, "commit", "--allow-empty", "-m", "Ancient"], {
    cwd: remote.directory,
    env,
  });
  local.commit("Second");
  const host = await watching(local);
  const subjects = () => host.stored.map(({ payload }) => payload.subject);
  const second = String(local.run("rev-parse", "HEAD")).trim();
  local.run("reset", "--hard", "HEAD~");
  local.run("fetch", remote.directory, "ancient:ancient");
  local.commit("Third");
  await expect.poll(subjects).toContain("Third");
  local.run("switch", "-c", "again", second);
  local.commit("Fourth");
  await expect.poll(subjects).toEqual(["Third", "Fourth"]);
});
