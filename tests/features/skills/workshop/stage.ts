// This area's features on the real kernel, real git and a real workspace. The test plays the agent,
// so that days and crashes cost no process. tests/wiring/skills.test.ts has the real one.
import { join } from "node:path";
import { vi } from "vitest";
import { createMask } from "../../../../adapters/host/secrets/index.ts";
import { hasEnded, type Run, type RunDraft } from "../../../../core/kernel/index.ts";
import type { ToolCall } from "../../../../core/ports/agent.ts";
import type { ChatContext, Feature } from "../../../../core/ports/feature.ts";
import type { Core } from "../../../../wiring/core.ts";
import { workspaceOf } from "../../../../wiring/memory.ts";
import { wire } from "../../../../wiring/skills.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";
import { folderWith } from "../../changes/files.ts";

const at = { channel: "test", chat: "owner" };

export async function stage({ environment = {}, files = {}, adopted = false } = {}) {
  const { kernel, clock } = testKernel();
  const [folder, { root }] = [folderWith(files), folderWith()];
  const turn = (prompt: string): RunDraft => ({
    kind: "agent",
    lane: "chat",
    prompt,
    trust: "owner",
    priority: "person",
    to: at,
  });
  const state = {
    blocked: undefined as string | undefined,
    /** Plays a run that a feature asked for. With no answer, the run is left as it is. */
    agent: (_run: Run): string | undefined => "Fine.\nVERDICT: accept",
    consulted: [] as Run[],
  };
  const core = {
    kernel,
    environment,
    log: silentLog,
    timezone: "UTC",
    mask: createMask().mask,
    childEnvironment: { PATH: process.env.PATH },
    home: {
      workspace: folder.root,
      adopted,
      program: join(import.meta.dirname, "../../../.."),
      state: join(root, "state"),
      rulesFile: join(root, "rules.json"),
    },
    people: { ownerChat: () => at, ownerLanguage: () => "en" },
    conversations: { work: (_: unknown, prompt: string) => turn(prompt) },
    runner: {
      note() {},
      renew() {},
      blocked: () => state.blocked,
      stop: async (id: number) => void kernel.runs.end(id, { state: "stopped" }),
      ended: (id: number) =>
        vi.waitUntil(() => hasEnded(kernel.runs.table.require(id)) && kernel.runs.get(id), {
          interval: 5,
          timeout: 20_000,
        }),
    },
  } as unknown as Core;
  await workspaceOf(core).ready();
  let features: Feature[] = [];

  async function start() {
    features = wire(core);
    for (const feature of features) {
      for (const [kind, handler] of Object.entries(feature.answers ?? {}))
        kernel.questions.handle(kind, handler);
      await feature.start?.();
    }
  }

  async function finish(id: number, answer?: string) {
    const run = kernel.runs.end(id, { state: "done", answer });
    if (run.kind === "agent") await Promise.all(features.map((it) => it.after?.(run)));
  }

  /** Executes what is queued, until nothing is. */
  async function drain() {
    const jobs = new Set<Promise<void>>();
    let failure: unknown;
    for (;;) {
      const due = kernel.runs.due(9).filter(({ lane }) => lane !== "chat");
      if (failure) throw failure;
      if (due.length + jobs.size === 0) return;
      for (const { id } of due) {
        const run = kernel.runs.start(id, {
          directory: kernel.runs.get(id)?.directory ?? folder.root,
        });
        const job = features.find((it) => it.jobs?.[run.kind])?.jobs?.[run.kind];
        const play = async () => {
          if (!job) state.consulted.push(run);
          const reply = job ? await job(run, new AbortController().signal) : state.agent(run);
          const message = typeof reply === "string" ? { text: reply } : reply;
          if (job && message) kernel.outbox.post({ to: at, message });
          if (job || reply) await finish(id, message?.text);
        };
        const playing: Promise<void> = play()
          .catch((error) => {
            failure = error;
          })
          .finally(() => jobs.delete(playing));
        jobs.add(playing);
      }
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  }

  /** A chat turn that has made this call, and is still under way. */
  async function begin(command = "sh", draft: Partial<RunDraft> = {}) {
    const run = kernel.runs.start(kernel.runs.enqueue({ ...turn("Go."), ...draft }).id);
    for (const feature of features) await feature.prepare?.(run);
    const call = {
      kind: "command",
      tool: "Bash",
      command,
      paths: [],
      input: {},
    } as unknown as ToolCall;
    for (const feature of features) await feature.beforeCall?.(run, call);
    return run;
  }

  await start();
  return {
    ...folder,
    home: root,
    kernel,
    clock,
    state,
    start,
    drain,
    begin,
    features: () => features,
    letters: () => kernel.outbox.table.select("true ORDER BY id").filter((it) => !it.updates),
    last: () =>
      kernel.outbox.table
        .select("true ORDER BY id")
        .findLast((it) => !it.updates && it.message.text)?.message.text,
    async turn(work: () => void, command?: string, draft?: Partial<RunDraft>) {
      const { id } = await begin(command, draft);
      work();
      await finish(id, "Done.");
      await drain();
    },
    async answer(option: string) {
      kernel.questions.answer(
        kernel.questions.open().at(-1)?.id ?? 0,
        { option, by: "test:owner" },
        "owner",
      );
      await drain();
    },
    async command(line: string) {
      const [name, ...args] = line.slice(1).split(" ");
      const context = { at, language: "en", person: { account: "test:owner" }, conversation: {} };
      const command = features.flatMap((it) => it.commands ?? []).find((it) => it.name === name);
      const reply = await command?.run(args.join(" "), context as ChatContext);
      await drain();
      return typeof reply === "string" ? reply : reply?.text;
    },
  };
}
