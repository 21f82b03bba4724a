import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { takeLock } from "../../adapters/host/sqlite/index.ts";
import { backUp } from "../../cli/backup.ts";
import { createContext } from "../../cli/context.ts";
import { restore } from "../../cli/restore.ts";
import { replay } from "../../core/kernel/index.ts";
import { addRestored } from "../../features/chat/startup/restored.ts";
import { createRunHooks } from "../../features/runs/index.ts";
import { Orders } from "../../features/self/order.ts";
import { silentLog, testKernel } from "../support/kernel.ts";
import { scratchHome } from "../support/scratch-home.ts";

const work = { kind: "agent", lane: "a", trust: "owner", priority: "person" } as const;
const message = (key) => ({ source: "telegram", key, type: "chat", trust: "owner" }) as const;

function setUp() {
  const { home, env, folder } = scratchHome();
  const said: string[] = [];
  const print = (line) => void said.push(line);
  const context = { ...createContext(env), print, warn: print };
  const note = join(home.workspace, "周报 1.md");
  fs.writeFileSync(note, "before");
  fs.writeFileSync(home.envFile, "SPOTTER_LANGUAGE=zh\n");
  const { kernel, database, clock } = testKernel(home.ledger);
  return { home, folder, context, said, note, kernel, database, clock };
}

test("a restore brings back files and ledger, and nothing done since can run again", async () => {
  const { home, context, said, note, kernel, database, clock } = setUp();
  const run = kernel.runs.enqueue({ ...work, prompt: "Buy 100 shares" });
  const waiting = kernel.events.record({ ...message("1"), inbox: true });
  const options = [{ id: "go", label: "Go" }];
  kernel.questions.ask({ kind: "k", key: "k", lane: "b", text: "Sell?", options, to: [] });
  const { file } = await backUp(home);
  clock.now = Date.now() + 1;
  kernel.events.record(message("2"));
  kernel.runs.enqueue({ ...work, prompt: "later" });
  database.close();
  fs.writeFileSync(note, "after");
  fs.writeFileSync(home.logFile, "kept");

  await restore(context, file);

  const restored = testKernel(home.ledger);
  const { runs, events, questions } = restored.kernel;
  expect([runs.get(run.id)?.state, runs.get(run.id + 1)]).toEqual(["stopped", undefined]);
  expect([events.get(waiting.id)?.state, questions.open()]).toEqual(["settled", []]);
  expect(events.record(message("2")).duplicate).toBe(true);
  expect(replay(restored.database).differences).toEqual([]);
  expect(said.join("\n")).toContain("Buy 100 shares");
  expect([note, home.logFile].map((it) => fs.readFileSync(it, "utf8"))).toEqual(["before", "kept"]);
  const kept = /is in (.+)/.exec(said.join("\n"))?.[1] ?? "";
  expect(fs.readFileSync(join(kept, "workspace/周报 1.md"), "utf8")).toBe("after");
});

test("after a restore, features see the stopped runs end, the owner is told once, and no restart is left open", async () => {
  const { home, context, kernel, database } = setUp();
  const { id } = kernel.runs.enqueue({ ...work, prompt: "Buy 100 shares" });
  new Orders(kernel).set("order", { id: "old", kind: "change", stage: "building", job: id });
  const { file } = await backUp(home);
  database.close();
  const rollback = { from: "b", to: "a", at: 7, reason: "told already" };
  const state = JSON.stringify({ good: "a", earlier: [], rollback });
  fs.writeFileSync(join(home.releases, "state.json"), state);
  await restore(context, file);

  const restored = testKernel(home.ledger).kernel;
  const ended = [];
  const hooks = createRunHooks({ kernel: restored, log: silentLog });
  hooks.ended.add("broken", () => JSON.parse("{"));
  hooks.ended.add("watching", (run) => void ended.push(run));
  const conclude = addRestored({
    kernel: restored,
    people: { ownerLanguage: () => "en", ownerChat: () => ({ channel: "telegram", chat: "1" }) },
    runs: { hooks },
    timezone: "UTC",
  });
  conclude();
  conclude();
  expect(ended).toMatchObject([{ id, state: "stopped" }]);
  expect(restored.outbox.inState("pending").map(({ message }) => message.text)).toEqual([
    expect.stringMatching(/restored[\s\S]*Buy 100 shares/),
  ]);
  const orders = new Orders(restored);
  expect([orders.get("order"), orders.get("announced")]).toEqual([undefined, 7]);
});

test("a backup is private, holds what a linked .env says, and restores in a new home", async () => {
  const { home, folder } = setUp();
  fs.renameSync(home.envFile, join(folder, "dotfile"));
  fs.symlinkSync(join(folder, "dotfile"), home.envFile);
  fs.mkdirSync(join(home.workspace, "node_modules"));
  const { file } = await backUp(home, join(folder, "out/"));
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(String(execFileSync("tar", ["-tzf", file]))).not.toMatch(/node_modules|-wal|releases/);
  await expect(backUp(home, file)).rejects.toThrow("exists");

  const other = createContext(scratchHome().env);
  await restore({ ...other, print() {} }, file);
  expect(fs.lstatSync(other.home.envFile).isFile()).toBe(true);
  expect(fs.readFileSync(other.home.envFile, "utf8")).toBe("SPOTTER_LANGUAGE=zh\n");
});

test("a damaged ledger does not stand in the way of a restore", async () => {
  const { home, context, said, database } = setUp();
  const { file } = await backUp(home);
  database.close();
  fs.writeFileSync(home.ledger, "x".repeat(5000));
  await restore(context, file);
  expect(said[0]).toContain("unreadable");
  expect(replay(testKernel(home.ledger).database).differences).toEqual([]);
});

test("a cut or foreign archive, or a gateway that still runs, changes nothing", async () => {
  const { home, folder, context, note } = setUp();
  const { file } = await backUp(home);
  fs.writeFileSync(note, "after");
  const [cut, foreign] = [join(folder, "cut.tgz"), join(folder, "foreign.tgz")];
  fs.writeFileSync(cut, fs.readFileSync(file).subarray(0, -200));
  execFileSync("tar", ["-czf", foreign, "-C", home.root, "workspace"]);
  await expect(restore(context, cut)).rejects.toThrow("nothing was changed");
  await expect(restore(context, foreign)).rejects.toThrow("did not make it");
  const lock = takeLock(join(home.state, "gateway.lock"));
  await expect(restore(context, file)).rejects.toThrow("still runs");
  lock?.close();
  expect(fs.readFileSync(note, "utf8")).toBe("after");
  expect(fs.readdirSync(join(home.root, "backups"))).toHaveLength(1);
});

test("numbers go on after a restore, and so do schedules", async () => {
  const { home, context, database } = setUp();
  const { kernel } = testKernel(home.ledger);
  const cursor = (until: number) => ({ identity: "a", value: { until } });
  kernel.records("rules.cursors").set("daily", cursor(1));
  const { file } = await backUp(home);
  const work = { kind: "command", lane: "a", prompt: "", trust: "owner", priority: "background" };
  const question = { kind: "ask", key: "k", lane: "a", text: "?", options: [], to: [] };
  const [run, asked] = [kernel.runs.enqueue(work), kernel.questions.ask(question)];
  kernel.records("rules.cursors").set("daily", cursor(2));
  kernel.records("counters").set("tasks", 7);
  database.close();
  await restore(context, file);
  const after = testKernel(home.ledger);
  expect(after.kernel.runs.enqueue(work).id).toBe(run.id + 1);
  expect(after.kernel.questions.ask(question).id).toBe(asked.id + 1);
  expect(after.kernel.records("counters").get("tasks")).toBe(7);
  expect(after.kernel.records("rules.cursors").get("daily")).toEqual(cursor(2));
  expect(replay(after.database).differences).toEqual([]);
});
