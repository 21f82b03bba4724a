import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  expandHome,
  isInside,
  mayBeInside,
  pathInside,
  resolvePath,
} from "../../../core/system/paths.ts";
import { isSecretFile } from "../../../core/system/secrets.ts";
import { folderWith } from "../../features/changes/files.ts";

test("a link counts where it leads, and letter case never passes a guard", () => {
  const { root } = folderWith({ "app/a": "", "app2/a": "", "vault/deep/b": "", "vault/.env": "" });
  const path = (name: string) => `${root}/${name}`;
  const links = { out: "../vault/deep", new: "../vault/new", loop: "loop", doc: "../vault/.env" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "app", name));
  expect(pathInside(path("app"), path("app/not/yet"))).toBe("not/yet");
  expect(pathInside(path("app"), path("app/..a"))).toBe("..a");
  expect(isInside(path("app"), path("app/loop"))).toBe(true);
  expect(mayBeInside(path("app"), path("app2/a"))).toBe(false);
  for (const name of ["app/out/b", "app/out/new/c", "app/new", "app/out/../.env"]) {
    expect(isInside(path("app"), path(name)), name).toBe(false);
    expect(mayBeInside(path("vault"), path(name)), name).toBe(true);
  }
  expect(mayBeInside(path("vault/.env"), path("VAULT/.ENV"))).toBe(true);
  expect([isSecretFile(path("app/doc")), isSecretFile(path("app/a"))]).toEqual([true, false]);
});

test("only a whole first name stands for the home, and `$HOME` only where people write it", () => {
  const paths = ["~", "~/a", "$HOME/a", "~ann/a", "a/~", "$HOMES"];
  expect(paths.map((it) => resolvePath("/in", it, "/$&"))).toEqual([
    ...["/$&", "/$&/a", "/$&/a"],
    ...["/in/~ann/a", "/in/a/~", "/in/$HOMES"],
  ]);
  expect(expandHome("$HOME/a", "/home")).toBe("$HOME/a");
});
