import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "../../../adapters/host/sqlite/index.ts";
import { rethrow } from "../../../core/domain/index.ts";
import type { Ending, Message, Run, RunDraft } from "../../../core/kernel/index.ts";
import { createChanges } from "../../../features/changes/index.ts";
import { createMemory } from "../../../features/memory/index.ts";
import { testBase } from "../../support/base.ts";
import { folderWith } from "../changes/files.ts";

/**
 * Memory on a real kernel, files and git. The test plays the runner. Given files, the workspace is
 * the user's own.
 */
export async function testMemory(theirs?: Record<string, string>) {
  const files = folderWith(theirs);
  const test = testBase({ home: { workspace: files.root, adopted: Boolean(theirs) } });
  const { base, kernel, runHooks: hooks } = test;
  // File times are compared with the ledger's, so its clock is the real one.
  Object.defineProperty(test.clock, "now", { get: Date.now });
  const seen = {
    renewals: 0,
    model: (_run: Run): Ending => ({ state: "done" }),
    thought: [] as Run[],
    rules: [],
    agentFolders: [] as string[],
    services: async () => [],
  };
  const runner = {
    forget: async () => {},
    renew: () => void seen.renewals++,
    ended: (id: number) => {
      seen.thought.push(kernel.runs.table.require(id));
      return finish(id, seen.model);
    },
  };
  const changes = createChanges(base, { hide: (text) => memory.hideForgotten(text) });
  const memory = createMemory(
    base,
    { runs: { runner, hooks }, changes, chat: { hooks: test.chatHooks } },
    {
      openDatabase,
      agentMemory: { foldersOf: () => seen.agentFolders, directories: () => [] },
      services: () => seen.services(),
      rules: () => ({ rules: seen.rules, orders: [] }),
      restorable: () => undefined,
    },
  );
  await memory.workspace.ready();

  async function finish(id: number, work: (run: Run) => Ending | Promise<Ending>) {
    const started = kernel.runs.start(id);
    await hooks.beforeCall.failing(rethrow).gather(started, undefined);
    const call = { reference: "", tool: "Bash", fingerprint: "", summary: "", readOnly: false };
    kernel.runs.recordCall({ ...call, run: id, state: "done" });
    await sleep(15);
    const run = kernel.runs.end(id, await work(started));
    await hooks.after.failing(rethrow).gather(run);
    await sleep(15);
    return run;
  }

  const draft = (more: Partial<RunDraft> = {}): RunDraft => ({
    ...{ kind: "agent", lane: randomUUID(), prompt: "", actor: "telegram:1" },
    ...{ trust: "owner", audience: "owner", priority: "person", ...more },
  });

  return {
    ...files,
    ...test,
    ...{ hooks, seen, draft },
    state: base.home.state,
    instructions: (work) => hooks.instructions.failing(rethrow).first(work),
    decision: async (run, call) => (await hooks.guard.failing(rethrow).first(run, call))?.decision,
    has: (path: string) => existsSync(join(files.root, path)),
    subjects: () => files.git("log", "--format=%s").trim().split("\n"),
    /** A run that uses a tool to do `work`. */
    run: async (work: (run: Run) => unknown, more?: Partial<RunDraft>) => {
      await sleep(40);
      return finish(kernel.runs.enqueue(draft(more)).id, async (run) => {
        await work(run);
        return { state: "done" };
      });
    },
    /** A turn with no tool. */
    talk(prompt: string, answer: string, more?: Partial<RunDraft>, sessionId = "s1") {
      const { id } = kernel.runs.enqueue(draft({ prompt, ...more }));
      kernel.runs.start(id, { sessionId });
      return kernel.runs.end(id, { state: "done", answer });
    },
    async job(kind: string) {
      const queued = kernel.runs.open().find((run) => run.kind === kind);
      const job = kernel.runs.start((queued ?? kernel.runs.enqueue(draft({ kind }))).id);
      try {
        return (await hooks.jobs.get(kind)?.(job, new AbortController().signal)) as Message;
      } finally {
        kernel.runs.end(job.id, { state: "done" });
      }
    },
  };
}

export const button = (message: Message, at = 0) => message.buttons?.flat()[at]?.command ?? "";
export const day = (offset = 0) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);
