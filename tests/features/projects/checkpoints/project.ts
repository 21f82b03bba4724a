// A project with checkpoints, whose turns are shell lines.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { silentLog, testKernel } from "../../../support/kernel.ts";
import { folderWith } from "../../changes/files.ts";
import { checkpointsAlone } from "./alone.ts";
import { GIT_ENV } from "./destruction.ts";

export function project(files = {}, more = {}) {
  const own = folderWith(files);
  const folder = join(folderWith().root, "checkpoints");
  const { kernel, clock } = testKernel();
  clock.now = Date.now() - 60_000;
  const notes: string[] = [];
  const open = () =>
    checkpointsAlone({
      ...{ kernel, folder, log: silentLog, mostFiles: 1000, mostBytes: 200e6, workspace: own.root },
      note: (_lane, text) => notes.push(text),
      mask: (text) => text.replaceAll("hunter2", "***"),
      ...(typeof more === "function" ? more(own.root) : more),
    });
  let feature = open();
  const sh = (line, cwd = own.root) =>
    execFileSync("sh", ["-ec", line], { cwd, encoding: "utf8", env: GIT_ENV, stdio: "pipe" });
  function start(lane = "me", fields = {}) {
    clock.now += 10;
    const work = { kind: "agent", lane, prompt: "tidy", trust: "owner", priority: "person" };
    const run = kernel.runs.start(
      kernel.runs.enqueue({ ...work, directory: own.root, ...fields }).id,
    );
    let calls = 0;
    async function tool(line) {
      calls += 1;
      const coverage = await feature.restorable.keep(run, `${calls}`);
      sh(line, run.directory);
      feature.restorable.release(run, `${calls}`);
      await feature.restorable.inTurn(lane, async () => {});
      return coverage;
    }
    function end(isCut = false) {
      clock.now += 10;
      const ended = kernel.runs.end(run.id, { state: isCut ? "interrupted" : "done" });
      if (isCut) feature = open();
      return isCut ? undefined : feature.after(ended);
    }
    return { run, tool, end };
  }
  async function begin(lane = "me", call = { kind: "command" }, continues?) {
    const { run, end } = start(lane, { continues });
    await feature.beforeCall(run, call);
    return end;
  }
  async function turn(line, call?) {
    const end = await begin("me", call);
    sh(line);
    await end();
  }
  async function say(line, language = "en") {
    clock.now += 10;
    const [name, ...args] = line.slice(1).split(" ");
    const reply = await feature.command(name, args.join(" "), language);
    return typeof reply === "string" ? { text: reply } : reply;
  }
  const agree = ({ buttons }) => say(buttons[0][0].command);
  const has = (path) => fs.existsSync(join(own.root, path));
  const stored = () => Number(sh(`find ${folder} -type f -exec cat {} + | wc -c`));
  const parts = { folder, notes, clock, kernel, feature: () => feature };
  return { ...own, ...parts, sh, start, begin, turn, say, agree, has, stored };
}
