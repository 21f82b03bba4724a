// The skills domain on the real kernel, real git and a real workspace. The test plays the agent,
// so that days and crashes cost no process. tests/journeys/skills.test.ts has the real one.
import { join } from "node:path";
import { vi } from "vitest";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { hasEnded, type Run, type RunDraft } from "../../../../core/kernel/index.ts";
import type { ToolCall } from "../../../../core/ports/agent.ts";
import { createChanges } from "../../../../features/changes/index.ts";
import { openCorrections } from "../../../../features/memory/notes/corrections.ts";
import { openWorkspace } from "../../../../features/memory/workspace/index.ts";
import { ProjectList } from "../../../../features/projects/index.ts";
import { createRunHooks } from "../../../../features/runs/index.ts";
import { Always } from "../../../../features/runs/runner/always.ts";
import { createSkills } from "../../../../features/skills/index.ts";
import { OWNER_CHAT as at, testBase } from "../../../support/base.ts";
import { testKernel } from "../../../support/kernel.ts";
import { folderWith } from "../../changes/files.ts";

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
  const home = { workspace: folder.root, adopted, state: join(root, "state") };
  const conversations = { work: (_: unknown, prompt: string) => turn(prompt) };
  const runner = {
    note() {},
    renew() {},
    blocked: () => state.blocked,
    stop: async (id: number) => void kernel.runs.end(id, { state: "stopped" }),
    ended: (id: number) =>
      vi.waitUntil(() => hasEnded(kernel.runs.table.require(id)) && kernel.runs.get(id), {
        interval: 5,
        timeout: 20_000,
      }),
  };
  const always = new Always(kernel);
  const list = new ProjectList(kernel, { source: join(root, "source"), workspace: folder.root });
  const projects = { list, services: async () => [] };
  const schedules = [];
  const automation = { addSchedule: (schedule) => schedules.push(schedule) };
  let gateway: ReturnType<typeof testBase>;
  /** A listener that throws fails the test. */
  const hook = (name) =>
    gateway.runHooks[name].failing((error) => {
      throw error;
    });

  /** Each time as a new gateway on the same ledger and files. */
  async function start() {
    gateway = testBase({ kernel, home, environment });
    const { base, runHooks: hooks } = gateway;
    // The workspace's own hooks and questions are tested with memory.
    const workspace = openWorkspace({ ...base, lifecycle: [] }, createRunHooks(base));
    await workspace.ready();
    const memory = { workspace, corrections: openCorrections(kernel, folder.root) };
    const changes = createChanges(base, { hide: (text) => text });
    const runs = { runner, hooks, always };
    const below = { runs, changes, chat: { conversations }, memory, projects, automation };
    createSkills(base, below, { triggers });
    await gateway.start();
  }

  async function finish(id: number, answer?: string) {
    const run = kernel.runs.end(id, { state: "done", answer });
    if (run.kind === "agent") await hook("after").gather(run);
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
        const job = gateway.runHooks.jobs.get(run.kind);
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
    await hook("prepare").gather(run);
    const call = {
      kind: "command",
      tool: "Bash",
      command,
      paths: [],
      input: {},
    } as unknown as ToolCall;
    await hook("beforeCall").gather(run, call);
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
    hook,
    schedules,
    always,
    projects: list,
    request: (name: string) => gateway.request(name),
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
      const reply = await gateway.command(line);
      await drain();
      return reply?.text;
    },
  };
}
