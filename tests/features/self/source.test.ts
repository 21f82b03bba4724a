import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { describeCall } from "../../../adapters/agents/claude/calls.ts";
import { isSelfWork, liveFiles, restartCommand } from "../../../features/self/source.ts";

const top = fs.mkdtempSync(join(tmpdir(), "spotter-source-"));
const source = join(top, "my checkout");
const root = join(source, "home");
const workspace = join(root, "workspace");
fs.mkdirSync(workspace, { recursive: true });
fs.symlinkSync(top, join(source, "out"));
afterAll(() => fs.rmSync(top, { recursive: true }));

function unasked(tool, input, run = {}) {
  const owner = { trust: "owner", permissions: "edits", directory: workspace, ...run };
  return isSelfWork(owner, describeCall("1", tool, input, workspace), { source, root, workspace });
}
const edit = (path, run?) => unasked("Edit", { file_path: `${source}/${path}` }, run);
function command(line) {
  const owner = { trust: "owner", permissions: "edits", directory: workspace };
  const call = describeCall("1", "Bash", { command: line }, workspace);
  return restartCommand(owner, call, { source, root, workspace })?.unasked === true;
}

test("the source is edited unasked, but nothing that takes effect without a restart", () => {
  expect(["gateway.ts", "features/new/index.ts", "package.json"].filter((it) => !edit(it))).toEqual(
    [],
  );
  const others = [".env", ".git/config", ".gitignore", "bin/spotter.js", "dist/cli.js"];
  others.push("node_modules/zod/index.js", "home/rules.json", "../elsewhere", "out/file.ts");
  expect(others.filter((it) => edit(it))).toEqual([]);
  const read = (path) => unasked("Read", { file_path: join(source, path) });
  expect(["bin/spotter.js", ".env", "home/state/ledger.db"].map(read)).toEqual([
    true,
    false,
    false,
  ]);
});

test("only an owner's turn in the default mode has that freedom", () => {
  const runs = [
    { trust: "member" },
    { trust: "outside" },
    { permissions: "ask" },
    { sandbox: true },
  ];
  expect(runs.filter((run) => edit("gateway.ts", run))).toEqual([]);
});

const PROCEDURE = [
  "make gateway-restart",
  "spotter restart 2>&1",
  `cd "${source}" && make gateway-restart`,
  `make -C '${source}' gateway-restart`,
];

test("a restart leaves the sandbox unasked, and its neighbours do not", () => {
  expect(PROCEDURE.filter((line) => !command(line))).toEqual([]);
  const others = [
    "make deploy",
    "spotter rollback",
    "cd /tmp && make gateway-restart",
    "git status",
  ];
  others.push(`git -C "${source}" diff --output=x`, `git -C "${source}" checkout .`);
  expect(others.filter(command)).toEqual([]);
});

test("what goes live without a restart is read-only to a command in the checkout", () => {
  fs.writeFileSync(join(source, ".nvmrc"), "20");
  const { executed } = liveFiles({ directory: source }, { source, root, workspace });
  const names = ["bin", "dist", "node_modules", ".npmrc", ".env", ".nvmrc"];
  expect(executed).toEqual(names.map((name) => join(source, name)));
});

test("nothing can be chained to one of them", () => {
  const joint = fc.constantFrom(";", "&&", "|", "&", "\n", ">", "$(", "`");
  fc.assert(
    fc.property(
      fc.constantFrom(...PROCEDURE),
      joint,
      fc.stringMatching(/^[a-z][a-z ]*$/),
      (line, by, more) => {
        expect(command(`${line} ${by} ${more}`) || command(`${more} ${by} ${line}`)).toBe(false);
      },
    ),
  );
});
