import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { createMask } from "../../../../adapters/host/secrets/index.ts";
import type { Ending, Message, Run, RunDraft } from "../../../../core/kernel/index.ts";
import type { ChatContext } from "../../../../core/ports/feature.ts";
import type { Core } from "../../../../wiring/core.ts";
import { wire, workspaceOf } from "../../../../wiring/memory.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";
import { folderWith } from "../../changes/files.ts";

export const AT = { channel: "telegram", chat: "1" };
const PROGRAM = join(import.meta.dirname, "../../../..");

/**
 * The memory area as the gateway wires it, on a real kernel, files and git. The test plays the
 * runner. Given files, the workspace is the user's own.
 */
export async function desk(theirs?: Record<string, string>) {
  const files = folderWith(theirs);
  const state = folderWith().root;
  const { kernel, clock, database } = testKernel();
  // File times are compared with the ledger's, so its clock is the real one.
  Object.defineProperty(clock, "now", { get: Date.now });
  const seen = {
    renewals: 0,
    model: (_run: Run): Ending => ({ state: "done" }),
    thought: [] as Run[],
  };
  const core = {
    home: {
      workspace: files.root,
      adopted: Boolean(theirs),
      program: PROGRAM,
      state,
      rulesFile: join(state, "rules.json"),
    },
    kernel,
    log: silentLog,
    timezone: "UTC",
    mask: createMask().mask,
    people: { ownerChat: () => AT, ownerLanguage: () => "en" },
    features: [],
    request: (name: string, input: unknown) => request(name, input),
    runner: {
      forget: async () => {},
      renew: () => void seen.renewals++,
      ended: (id: number) => {
        seen.thought.push(kernel.runs.table.require(id));
        return finish(id, seen.model);
      },
    },
  } as unknown as Core;
  const features = wire(core);
  core.features = features;
  await workspaceOf(core).ready();
  const memory = features.find(({ name }) => name === "memory") ?? { name: "" };
  onTestFinished(() => memory.stop?.());

  const named = <T extends { name: string }>(list: (T | undefined)[], name: string) =>
    list.find((it) => it?.name === name) as T;
  const request = async (name: string, input?: unknown, run?: Run) =>
    features
      .find(({ requests }) => requests?.[name])
      ?.requests?.[name]?.handle(input, { run, emit() {}, signal: AbortSignal.abort() });

  async function finish(id: number, work: (run: Run) => Ending | Promise<Ending>) {
    const started = kernel.runs.start(id);
    await memory.beforeCall?.(started, undefined);
    const call = { reference: "", tool: "Bash", fingerprint: "", summary: "", readOnly: false };
    kernel.runs.recordCall({ ...call, run: id, state: "done" });
    await sleep(15);
    const run = kernel.runs.end(id, await work(started));
    await memory.after?.(run);
    await sleep(15);
    return run;
  }

  const draft = (more: Partial<RunDraft> = {}): RunDraft => ({
    ...{ kind: "agent", lane: randomUUID(), prompt: "", actor: "telegram:1" },
    ...{ trust: "owner", audience: "owner", priority: "person", ...more },
  });

  return {
    ...files,
    ...{ core, kernel, database, memory, features, seen, state, request, draft },
    has: (path: string) => existsSync(join(files.root, path)),
    subjects: () => files.git("log", "--format=%s").trim().split("\n"),
    letters: () => kernel.outbox.table.select("1").map(({ message }) => message.text),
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
        return (await memory.jobs?.[kind]?.(job, new AbortController().signal)) as Message;
      } finally {
        kernel.runs.end(job.id, { state: "done" });
      }
    },
    async command(line: string, { role = "owner", account = "telegram:1", language = "en" } = {}) {
      const [, name = "", args = ""] = /^\/(\w+) ?(.*)$/s.exec(line) ?? [];
      const context = {
        person: { role, account },
        conversation: { key: account, account },
        language,
        at: AT,
        audience: role === "owner" ? "owner" : "asker",
      };
      const command = named(
        features.flatMap(({ commands }) => commands),
        name,
      );
      const reply = await command.run(args, context as ChatContext);
      return (typeof reply === "string" ? { text: reply } : reply) as Message;
    },
    async tool(name: string, input: object, run?: Run) {
      const tool = named(
        features.flatMap(({ tools }) => tools),
        name,
      );
      return tool.call(tool.input.parse(input), run);
    },
  };
}

export const button = (message: Message, at = 0) => message.buttons?.flat()[at]?.command ?? "";
export const day = (offset = 0) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);
