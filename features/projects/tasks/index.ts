// Work that is handed to background runs: what agents delegate, and guests' feedback.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Base, inChat } from "../../../core/domain/index.ts";
import { isOutside, type Language } from "../../../core/kernel/index.ts";
import { OWNER_IN_PERSON } from "../../../core/ports/audience.ts";
import { CONSOLE } from "../../../core/ports/console.ts";
import { translated } from "../../../core/ports/wording.ts";
import type { Chat } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";
import type { Pipeline } from "../delivery/pipeline.ts";
import type { ProjectList } from "../list/list.ts";
import { itemOf, originOf } from "../steps/index.ts";
import { closeCheckout, openCheckout, saveCheckout } from "./checkout.ts";
import { TaskControls } from "./controls.ts";
import { Flow } from "./flow.ts";
import { Guests } from "./guests.ts";
import { TaskList } from "./list.ts";
import { outputsOf } from "./outputs.ts";
import { type Brief, canTryAgain, type Outcome, type Stage, type Task } from "./task.ts";
import { addTaskTools } from "./tools.ts";
import { wording } from "./wording.ts";

/** An element of the answer to `tasks.list`: the open tasks, then the last 50 that ended. */
export interface TaskSummary
  extends Brief,
    Pick<Task, "id" | "after" | "project" | "tries" | "delivery" | "createdAt" | "endedAt"> {
  title: string;
  state: Stage | Outcome;
  branch?: string;
  /** The run that it waits on, or else its agent's last. */
  run?: number;
  /** What it waits to be told: its own question, its run's or its delivery's. */
  question?: number;
  /** Why its last try failed, in Markdown, and that try's run. */
  reason?: string;
  failedRun?: number;
  /** What else has come of it, in Markdown. */
  result: string;
  canRetry: boolean;
}

const LONGEST_FINDING = 2000;
const spoken = z.object({ language: z.enum(["en", "zh"]).default("en") });

export function addTasks(
  base: Base,
  { runs, chat, list: projects }: { runs: Runs; chat: Chat; list: ProjectList },
  pipeline: Pipeline,
): TaskList {
  const { kernel, people, actions } = base;
  const { hooks } = runs;
  const worktrees = join(base.home.root, "worktrees");
  const list = new TaskList(base, runs, pipeline);
  const guests = new Guests(base, list);
  const flow = new Flow(base, list, guests, pipeline);
  const controls = new TaskControls(list, pipeline);
  const { workflow } = list;

  const messageOf = (task: Task): string =>
    task.guest ? `Act on feedback (task ${task.id})` : `${list.title(task)} (task ${task.id})`;

  function questionOf(task: Task): number | undefined {
    const { question, run } = pipeline.workflow.get(task.delivery ?? 0) ?? task;
    return question ?? base.kernel.questions.of(run ?? 0).find(({ state }) => state === "open")?.id;
  }

  function summarize(task: Task, language: Language): TaskSummary {
    const { id, after, project, tries, delivery, createdAt, endedAt } = task;
    const hasFailed = task.outcome ? task.outcome !== "done" : task.stage === "stuck";
    const setback = list.setback(task);
    const findings = list.findings(task, language).filter((it) => it !== setback);
    const blocked = task.outcome === "blocked" ? wording[language].states.blocked : undefined;
    return {
      ...list.brief(task),
      id,
      after,
      project,
      tries,
      delivery,
      createdAt,
      endedAt,
      question: questionOf(task),
      title: list.title(task),
      state: task.outcome ?? task.stage,
      branch: task.checkout?.branch,
      run: task.run ?? task.worked,
      reason: (hasFailed && setback) || blocked,
      failedRun: hasFailed ? task.setback : undefined,
      result: findings.map((it) => base.secrets.mask(it).slice(0, LONGEST_FINDING)).join("\n\n"),
      canRetry: canTryAgain(task),
    };
  }

  addTaskTools(base, projects, { list, controls, pipeline });
  actions.add({
    name: "tasks",
    about: translated(wording, "about"),
    who: ["owner", "member"],
    chat: {
      usage: "[N | drop N]",
      section: "work",
      groupPart(args, context) {
        const viewer = originOf(context, people);
        const id = Number(args.replace("#", ""));
        if (!args) return controls.list(viewer);
        return controls.isShown(id, viewer) ? controls.show(id, viewer) : undefined;
      },
    },
    run(args, caller) {
      const viewer = originOf(inChat(caller), people);
      const [, drop, id] = /^(drop|放弃)?\s*#?(\d+)$/i.exec(args.trim()) ?? [];
      if (id) return drop ? controls.drop(Number(id), viewer) : controls.show(Number(id), viewer);
      return args.trim() ? wording[viewer.language].usage : controls.list(viewer);
    },
  });
  actions.add({
    name: "tasks.list",
    who: ["owner", "owner's run"],
    console: true,
    input: spoken,
    run: ({ language }, { run }) =>
      workflow
        .list(50)
        .filter(({ origin }) => !run || !isOutside(origin.trust))
        .map((task) => summarize(task, language)),
    cli: {
      command: "tasks",
      about: "list the background tasks",
      print: (all) =>
        all.map(({ id, state, branch = "", title }) => [`${id}`, state, branch, title]),
      empty: "The board is empty.",
    },
  });
  actions.add({
    name: "tasks.act",
    who: ["owner"],
    console: true,
    input: spoken.extend({ id: z.int(), verb: z.enum(["again", "drop"]) }),
    run({ id, verb, language }) {
      const to = { channel: CONSOLE, chat: "owner" };
      const viewer = { ...OWNER_IN_PERSON, to, actor: `${CONSOLE}:owner`, language };
      return verb === "drop" ? controls.drop(id, viewer) : controls.again(id, viewer, kernel);
    },
  });

  workflow.job("task.open", async (task) => {
    const project = projects.requireDirectory(task.project);
    const fromMain = task.guest
      ? await pipeline.hasPolicy(project)
      : list.brief(task).deliver === true;
    const before = task.after.map((id) => workflow.require(id));
    const opened =
      task.guest && !fromMain
        ? { directory: project }
        : await openCheckout({ ...task, project }, { root: worktrees, before, fromMain });
    workflow.update(task.id, { ...opened, project });
  });
  workflow.job("task.save", async (task) => {
    const { artifact } = list.brief(task);
    const commit = await saveCheckout(task, messageOf(task), artifact);
    const outputs = task.checkout && (await outputsOf(task.checkout.path, task.checkout.branch));
    workflow.update(task.id, { commit, outputs });
    if (!artifact || existsSync(join(task.directory ?? "", artifact))) return;
    throw new Error(wording[task.origin.language].noArtifact(artifact));
  });
  workflow.job("task.close", async (task) => {
    const outputs = await closeCheckout(task, `Unfinished: ${messageOf(task)}`);
    if (!outputs) return;
    const closed = { ...task, outputs };
    const { to, language } = task.origin;
    workflow.update(task.id, { outputs });
    // The task's report has named the folder, unless it was empty until now.
    if (task.outputs || task.guest) return;
    const text = `${list.line(closed, language)}\n\n${list.outputs(closed, language)}`;
    kernel.outbox.post({ to, message: { text }, silent: true });
  });

  chat.hooks.feedback.add("tasks", (text, context) => guests.receive(text, context));
  hooks.prepare.add("tasks", (run) => {
    const task = run.kind === "agent" ? workflow.get(itemOf(run, "task") ?? 0) : undefined;
    return task && guests.prepare(task);
  });
  hooks.after.add("tasks", async (run) => {
    const task = run.trust === "guest" && run.endedAt && workflow.get(itemOf(run, "task") ?? 0);
    if (task) await guests.removeFile(task);
  });
  workflow.follow("tasks", wording, (task, over) => flow.advance(task, over));
  return list;
}
