import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  closeCheckout,
  openCheckout,
  saveCheckout,
} from "../../../../features/projects/tasks/checkout.ts";
import { folderWith } from "../../changes/files.ts";
import { project } from "../checkpoints/project.ts";

test.each(["done", "dropped"])(
  "a task that is %s keeps its ignored files and clones",
  async (outcome) => {
    const p = project({ ".gitignore": "out/\n*.log\nnode_modules/\n", "src/a": "1" });
    p.sh("git init -q; git add .; git commit -qm first");
    const root = join(folderWith().root, "worktrees");
    const fresh = { id: 1, project: p.root, createdAt: 0, outcome };
    const task = { ...fresh, ...(await openCheckout(fresh, { root, before: [] })) };
    p.sh(
      `mkdir out node_modules; echo rows | tee out/report node_modules/a src/b > src/你好.log
    git clone -q ${p.root} clone; git init -q begun; echo draft > begun/a`,
      task.directory,
    );
    if (outcome === "done") await saveCheckout(task, "Export");
    const { folder, names } = await closeCheckout(task, "Export");
    expect(names.sort()).toEqual(["begun", "clone", "out", "src/你好.log"]);
    expect(p.sh("cat out/report begun/a; git -C clone log --format=%s", folder)).toBe(
      "rows\ndraft\nfirst\n",
    );
    expect(p.sh(`git ls-tree -r --name-only ${task.checkout.branch}`)).toBe(
      ".gitignore\nsrc/a\nsrc/b\n",
    );
    expect(fs.existsSync(task.directory)).toBe(false);
  },
);
