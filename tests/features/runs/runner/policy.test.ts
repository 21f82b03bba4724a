import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { describeCall } from "../../../../adapters/agents/claude/calls.ts";
import { scriptsIn } from "../../../../features/automation/rules/scripts.ts";
import { spotterCommand } from "../../../../features/runs/runner/own-calls.ts";
import { changesExecuted, isWithin } from "../../../../features/runs/runner/policy.ts";

const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "spotter-scope-")));
const shop = join(top, "state/shop");
fs.mkdirSync(shop, { recursive: true });
fs.symlinkSync(top, join(shop, "out"));
fs.symlinkSync("big.mov", join(shop, "film"));
afterAll(() => fs.rmSync(top, { recursive: true }));

const scope = {
  ...{ sandboxed: true, narrow: false, network: "asks", shown: [shop], writes: [shop] },
  hidden: [join(top, "state"), join(shop, ".env")],
  readOnly: [join(shop, "big.mov")],
};
const within = (tool, file_path, changes = {}) =>
  isWithin({ ...scope, ...changes }, describeCall("1", tool, { file_path }, shop));
const owner = { trust: "owner", audience: "owner", permissions: "edits", directory: shop };
const line = (command) => describeCall("1", "Bash", { command }, shop);

test("a file tool writes what the checkpoint holds, and no link or letter case gets it more", () => {
  const paths = ["a.js", "new/b.js", "big.mov", "BIG.mov", "film", "out/c.js", "../d.js", ".env"];
  expect(paths.filter((path) => within("Write", path))).toEqual(["a.js", "new/b.js"]);
  expect(within("Write", "a.js", { writes: [] })).toBe(false);
});

test("it reads what is not hidden, and under outside text only the project", () => {
  const paths = ["a.js", "../../other", "../ledger.db", ".env", "/proc/self/environ"];
  expect(paths.filter((path) => within("Read", path))).toEqual(["a.js", "../../other"]);
  expect(paths.filter((path) => within("Read", path, { narrow: true }))).toEqual(["a.js"]);
});

test("with no sandbox, a command's words tell whether it writes what is later run", () => {
  const writing = ["echo x >> Makefile", "sed -i s/a/b/ 'probe.sh'", "sudo cp a .git/hooks/x"];
  const others = ["cat Makefile", "sed s/a/b/ Makefile", "sh probe.sh > log"];
  const changes = (it) => changesExecuted(owner, line(it), [join(shop, "probe.sh")]);
  expect([...writing, ...others].filter(changes)).toEqual(writing);
});

test("only a `spotter` command that stands alone and reads leaves the sandbox unasked", () => {
  const free = ["spotter", "spotter rules --help", "spotter why 3 2>&1", "spotter tasks --json"];
  const others = ["spotter stop", "spotter status; id", "spotter why $(id)", "spotter logs > x"];
  others.push("./spotter status", "PATH=. spotter status", "spotter restore 'a --help'");
  const unasked = (run) => (it) => spotterCommand(run, line(it))?.unasked;
  expect([...free, ...others].filter(unasked(owner))).toEqual(free);
  expect(free.filter(unasked({ ...owner, trust: "outside" }))).toEqual(free.slice(0, 2));
});

test("a rule's scripts are the files that it names, and not its folders or its output", () => {
  const found = scriptsIn("du . > sizes.sh && ./probe --deep; cd out && python3 check.py", shop);
  expect(found).toEqual([join(shop, "probe"), join(shop, "out/check.py")]);
});
