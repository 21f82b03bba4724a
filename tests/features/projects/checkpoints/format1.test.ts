import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "./project.ts";

test.each([true, false])(
  "a checkpoint of format 1 is undone (it was ended: %s)",
  async (isEnded) => {
    const p = project({ a: "0", "gone/b": "0", ".gitignore": "kept\n", kept: "mine" });
    const store = join(p.folder, createHash("sha256").update(p.root).digest("hex").slice(0, 16));
    p.sh(`chmod 600 a; git init -q ${store}; git -C ${store} config core.worktree ${p.root}`);
    const tree = () => p.sh("git add --all; git write-tree", store).trim();
    const { run, end } = p.start();
    const before = tree();
    fs.writeFileSync(join(store, `unseen-${run.id}`), "kept");
    p.sh("printf 1 > a; rm -r gone .gitignore; mkdir new; echo 1 > new/c");
    end(true);
    const record = { run: run.id, lane: "me", directory: p.root, beganAt: p.clock.now, before };
    p.kernel
      .records("checkpoints")
      .set("1", { ...record, ...(isEnded && { after: tree(), files: 4 }) });
    await p.turn("true");
    expect((await p.say("/diff 1")).file.text).toContain("+++ b/new/c");
    await p.say("/undo 1 anyway");
    expect([p.read("a"), p.read("gone/b"), p.read("kept"), p.has("new")]).toEqual([
      "0",
      "0",
      "mine",
      false,
    ]);
    expect(fs.statSync(join(p.root, "a")).mode & 0o777).toBe(0o600);
  },
);
