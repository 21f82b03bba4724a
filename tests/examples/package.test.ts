import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { write } from "../support/foreign-desk.ts";

const EXAMPLE = "examples/folder-channel.mjs";

test("the example channel is under 100 lines, and passes the package's own checks", () => {
  expect(readFileSync(EXAMPLE, "utf8").split("\n").length).toBeLessThan(100);
  const args = ["--test", "--test-reporter=tap", "examples/folder-channel.test.mjs"];
  const report = execFileSync(process.execPath, args, { encoding: "utf8" });
  expect(report).toMatch(/^# fail 0$/m);
  expect(Number(/^# pass (\d+)$/m.exec(report)?.[1])).toBeGreaterThanOrEqual(8);
});

test("a plugin's author gets the types, which catch a mistake", () => {
  const project = mkdtempSync(join(tmpdir(), "spotter-author-"));
  onTestFinished(() => rmSync(project, { recursive: true }));
  const installed = join(project, "node_modules", "spotter-gateway");
  mkdirSync(installed, { recursive: true });
  cpSync("package.json", join(installed, "package.json"));
  for (const name of ["zod", "@types"]) {
    symlinkSync(resolve("node_modules", name), join(project, "node_modules", name));
  }
  const tsc = (args: string[], cwd = ".") =>
    execFileSync(resolve("node_modules/.bin/tsc"), args, { cwd });
  tsc(["-p", "scripts/tsconfig.types.json", "--outDir", join(installed, "dist", "types")]);
  write(
    join(project, "plugin.mts"),
    `import { agentChecks, type Plugin } from "spotter-gateway";
    export const good: Plugin = ({ z }) => ({ triggers: [{ name: "a", schema: z.object({}) }] });
    // @ts-expect-error
    export const bad: Plugin = () => ({ agents: [{ name: "a" }] });
    export const names: string[] = agentChecks(["tools"]).map(({ name }) => name);`,
  );
  const options = "--noEmit --strict --skipLibCheck --module nodenext --types node".split(" ");
  expect(String(tsc([...options, "plugin.mts"], project))).toBe("");
});
