// The property: whatever a script does to a tree, /undo gives the tree back byte for byte, with its
// modes, refs, stash and index, and /redo gives back what the script left. `make soak` runs it too.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { openDatabase } from "../../../../adapters/host/sqlite/index.ts";
import { createKernel } from "../../../../core/kernel/index.ts";
import { checkpointsAlone } from "./alone.ts";

export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  ...{ GIT_AUTHOR_NAME: "t", GIT_AUTHOR_EMAIL: "t@example.com" },
  ...{ GIT_COMMITTER_NAME: "t", GIT_COMMITTER_EMAIL: "t@example.com" },
};

// As a shell writes them. macOS takes no name that is not UTF-8.
const NAMES = ["a", "b", "lib", ".env", "x.log", "'你好 *'", "-rf", "'line\nbreak'"].concat(
  process.platform === "darwin" ? [] : `"$(printf '\\304\\343\\377')"`,
);
const path = fc
  .array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 })
  .map((names) => `./${names.join("/")}`);
const mode = fc.constantFrom("600", "644", "755", "444", "700", "2775", "500", "0");
const line = (write, ...values) => fc.tuple(...values).map((it) => write(...it));
const bytes = fc.constantFrom(0, 1, 300, 200_000);
const fill = (at, size, seed) =>
  `mkdir -p "$(dirname ${at})"; yes ${seed} | head -c ${size} > ${at}`;

const making = fc.oneof(
  { weight: 6, arbitrary: line(fill, path, bytes, fc.nat(99)) },
  line((at) => `mkdir -p ${at}`, path),
  line((at, to) => `ln -s ${to} ${at}`, path, path),
  line((at, bits) => `chmod ${bits} ${at}`, path, mode),
  fc.constantFrom(
    "printf '.env\\n*.log\\nlib/\\n' > .gitignore",
    "git add -Af; git commit -qm more",
    "git add -A",
    "git stash -qu",
    "git checkout -qb idea; git commit -q --allow-empty -m idea",
    "git tag -a v1 -m v1",
    "git pack-refs --all",
    "git init -q lib; git -C lib add -A; git -C lib commit -q --allow-empty -m nested",
  ),
);
const breaking = fc.oneof(
  { weight: 3, arbitrary: line((at) => `rm -rf ${at}`, path) },
  line((from, to) => `mv ${from} ${to}`, path, path),
  line((at) => `rm -rf ${at}; echo file > ${at}`, path),
  line((at, bits) => `chmod -R ${bits} ${at}`, path, mode),
  {
    weight: 4,
    arbitrary: fc.constantFrom(
      "git clean -qffdx",
      "git reset -q --hard HEAD~",
      "git checkout -q main; git branch -D idea; git tag -d v1",
      "git stash clear",
      "git commit -qa --amend --allow-empty -m other",
      "git reflog expire --expire=now --all; git gc -q --prune=now",
      "rm -rf .git/refs/heads/* .git/packed-refs",
      "echo junk > .git/index; echo junk > .git/HEAD",
      "rm -rf .git",
      "rm -rf .git; git init -q",
      "rm -rf lib/.git",
      "find . -type f -exec truncate -s 0 {} +",
      "find . -mindepth 1 -delete",
    ),
  },
  { weight: 3, arbitrary: making },
);

/** Of a git folder's objects, only that they are still there counts: see `gitState`. */
function describe(root: string): string[] {
  const visit = (at: Buffer): string[] => {
    const [name, stat] = [at.toString("latin1").slice(root.length), fs.lstatSync(at)];
    if (name.endsWith("/.git/objects")) return [];
    const lead = `${name} ${stat.mode.toString(8)}`;
    if (stat.isSymbolicLink()) return [`${lead} ${fs.readlinkSync(at, "hex")}`];
    fs.chmodSync(at, stat.mode | 0o500);
    const inside = stat.isFile()
      ? [`${name} ${createHash("sha1").update(fs.readFileSync(at)).digest("hex")}`]
      : fs
          .readdirSync(at, "buffer")
          .flatMap((it) => visit(Buffer.concat([at, Buffer.from("/"), it])));
    fs.chmodSync(at, stat.mode);
    return [lead, ...inside];
  };
  return visit(Buffer.from(root)).sort();
}

const run = (script: string, cwd: string): string =>
  spawnSync("sh", ["-c", script], {
    cwd,
    env: { ...GIT_ENV, GIT_CEILING_DIRECTORIES: join(cwd, "..") },
    encoding: "latin1",
  }).stdout;

const gitState = (root: string): string =>
  run(
    "for it in . lib; do git -C $it rev-list --objects --all --reflog --indexed-objects; done",
    root,
  );

async function tryCase(tree: string[], calls: string[][]): Promise<void> {
  const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "spotter-undo-")));
  const root = join(scratch, "project");
  const database = openDatabase(":memory:");
  try {
    fs.mkdirSync(root);
    run(
      ["git init -qb main --template=; git commit -q --allow-empty -m first", ...tree].join("\n"),
      root,
    );
    const kernel = createKernel({ database, now: Date.now, soon() {} });
    const fail = (...said) => assert.fail(JSON.stringify(said));
    const feature = checkpointsAlone({
      ...{ kernel, workspace: root, mostFiles: 1e5, mostBytes: 1e9 },
      folder: join(scratch, "checkpoints"),
      log: { debug() {}, info() {}, warn: fail, error: fail },
    });
    const state = () => [describe(root), gitState(root)];
    const before = state();
    const work = { kind: "agent", lane: "me", prompt: "", trust: "owner", priority: "person" };
    const turn = kernel.runs.start(kernel.runs.enqueue({ ...work, directory: root }).id);
    for (const [call, script] of calls.entries()) {
      const coverage = await feature.restorable.keep(turn, `${call}`);
      assert.deepEqual(coverage, { directories: [root], readOnly: [] });
      run(script.join("\n"), root);
      feature.restorable.release(turn, `${call}`);
    }
    await feature.after(kernel.runs.end(turn.id, { state: "done" }));
    const after = describe(root);
    await feature.command("undo", "1 anyway");
    assert.deepEqual(state(), before);
    await feature.command("redo", "1 anyway");
    assert.deepEqual(describe(root), after);
  } finally {
    database.close();
    execFileSync("chmod", ["-R", "u+rwx", scratch]);
    fs.rmSync(scratch, { recursive: true });
  }
}

export function destroyAndUndo(seed: number, numRuns: number): Promise<void> {
  const tree = fc.array(making, { minLength: 5, maxLength: 25, size: "max" });
  const calls = fc.array(fc.array(breaking, { minLength: 1, maxLength: 4 }), {
    minLength: 1,
    maxLength: 3,
  });
  return fc.assert(fc.asyncProperty(tree, calls, tryCase), { seed, numRuns, endOnFailure: true });
}
