import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeRepository } from "./repository.ts";
import { CHECKOUT } from "./world.ts";

/** A copy of the checkout whose own checks are cut short, since they ask nothing. */
export function copyOfSource(): string {
  const source = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "spotter-source-")));
  const left = ["node_modules", ".git", ".env", "dist", "tests", "docs", ".cache"];
  const filter = (path: string): boolean => !left.some((it) => path === join(CHECKOUT, it));
  fs.cpSync(CHECKOUT, source, { recursive: true, filter });
  fs.symlinkSync(fs.realpathSync(join(CHECKOUT, "node_modules")), join(source, "node_modules"));
  const rewrite = (name: string, from: RegExp, to: string): void =>
    fs.writeFileSync(
      join(source, name),
      fs.readFileSync(join(source, name), "utf8").replace(from, to),
    );
  rewrite("package.json", /"test:quick": ".*"/, '"test:quick": "node --version"');
  rewrite("tsconfig.json", /"include": \[[^\]]*\]/, '"include": ["core/ports/log.ts"]');
  execFileSync(process.execPath, ["scripts/build.js"], { cwd: source });
  const { git } = makeRepository(source);
  git("add", "--all");
  git("commit", "-m", "Start");
  return source;
}
