import { existsSync } from "node:fs";
import { join } from "node:path";
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import type { Feature, Job } from "../../../core/ports/feature.ts";
import { translated } from "../../../core/ports/wording.ts";
import { originOf, STEP } from "../steps/index.ts";
import { Board, type BoardNeeds } from "./board.ts";
import { closeCheckout, openCheckout, saveCheckout } from "./checkout.ts";
import { Controls } from "./controls.ts";
import { Course } from "./course.ts";
import { type GuestNeeds, Guests } from "./guests.ts";
import { outputsOf } from "./outputs.ts";
import type { Brief, Outcome, Stage, Task } from "./task.ts";
import { createTools, type ToolNeeds } from "./tools.ts";
import { wording } from "./wording.ts";

export interface TasksNeeds
  extends BoardNeeds,
    Pick<GuestNeeds, "state" | "feedbackProject">,
    Pick<ToolNeeds, "directoryOf"> {
  /** The folder for checkouts. */
  worktrees: string;
}

/** An element of the answer to `tasks.list`: the open tasks, then the last 50 that ended. */
export interface TaskSummary
  extends Brief,
    Pick<Task, "id" | "after" | "project" | "tries" | "delivery" | "createdAt" | "endedAt"> {
  title: string;
  state: Stage | Outcome;
  branch?: string;
  /** The run that it waits on, or else its agent's last. */
  run?: number;
  question?: number;
}

export function createTasks(needs: TasksNeeds): Feature {
  const { people, pipeline, directoryOf, worktrees } = needs;
  const board = new Board(needs);
  const guests = new Guests({ ...needs, board });
  const course = new Course({ ...needs, board, guests });
  const controls = new Controls(board, pipeline);
  const { workflow } = board;

  const job =
    (work: (task: Task, brief: Brief) => Promise<void>): Job =>
    async (run) => {
      const task = workflow.subjectOf(run);
      await work(task, board.brief(task));
      return undefined;
    };
  const messageOf = (task: Task): string =>
    task.guest ? `Act on feedback (task ${task.id})` : `${board.title(task)} (task ${task.id})`;

  function taskOf({ labels }: Run): Task | undefined {
    return workflow.get(Number(/^task (\d+)$/.exec(String(labels?.[STEP]))?.[1] ?? 0));
  }

  function summarize(task: Task): TaskSummary {
    const { id, after, project, tries, delivery, createdAt, endedAt, question } = task;
    return {
      ...board.brief(task),
      ...{ id, after, project, tries, delivery, createdAt, endedAt, question },
      title: board.title(task),
      state: task.outcome ?? task.stage,
      branch: task.checkout?.branch,
      run: task.run ?? task.worked,
    };
  }

  return {
    name: "tasks",
    commands: [
      {
        name: "tasks",
        usage: "[N | drop N]",
        about: translated(wording, "about"),
        members: true,
        run(args, context) {
          const viewer = originOf(context, people);
          const [, drop, id] = /^(drop|放弃)?\s*#?(\d+)$/i.exec(args.trim()) ?? [];
          if (id)
            return drop ? controls.drop(Number(id), viewer) : controls.show(Number(id), viewer);
          return args.trim() ? wording[context.language].usage : controls.list(viewer);
        },
        groupPart(args, context) {
          const viewer = originOf(context, people);
          const id = Number(args.replace("#", ""));
          if (!args) return controls.list(viewer);
          return controls.isShown(id, viewer) ? controls.show(id, viewer) : undefined;
        },
      },
    ],
    tools: createTools({ ...needs, board, controls }),
    requests: {
      "tasks.list": {
        runs: "owner",
        handle: (_, { run }) =>
          workflow
            .list(50)
            .filter(({ origin }) => !run || !isOutside(origin.trust))
            .map(summarize),
      },
    },
    jobs: {
      "task.open": job(async (task, { deliver = false }) => {
        const project = await directoryOf(task.project);
        const fromMain = task.guest ? await pipeline.hasPolicy(project) : deliver;
        const before = task.after.map((id) => workflow.require(id));
        const opened =
          task.guest && !fromMain
            ? { directory: project }
            : await openCheckout({ ...task, project }, { root: worktrees, before, fromMain });
        workflow.update(task.id, { ...opened, project });
      }),
      "task.save": job(async (task, { artifact }) => {
        const commit = await saveCheckout(task, messageOf(task), artifact);
        const outputs =
          task.checkout && (await outputsOf(task.checkout.path, task.checkout.branch));
        workflow.update(task.id, { commit, outputs });
        if (!artifact || existsSync(join(task.directory ?? "", artifact))) return;
        throw new Error(wording[task.origin.language].noArtifact(artifact));
      }),
      "task.close": job(async (task) => {
        const outputs = await closeCheckout(task, `Unfinished: ${messageOf(task)}`);
        if (!outputs) return;
        const closed = { ...task, outputs };
        const { to, language } = task.origin;
        workflow.update(task.id, { outputs });
        // The task's report has named the folder, unless it was empty until now.
        if (task.outputs || task.guest) return;
        const text = `${board.line(closed, language)}\n\n${board.outputs(closed, language)}`;
        needs.kernel.outbox.post({ to, message: { text }, silent: true });
      }),
    },
    feedback: (text, context) => guests.receive(text, context),
    async prepare(run) {
      const task = run.kind === "agent" && run.labels?.[STEP] ? taskOf(run) : undefined;
      return task && guests.prepare(task);
    },
    async after(run) {
      const task = run.trust === "guest" && run.endedAt ? taskOf(run) : undefined;
      if (task) await guests.removeFile(task);
    },
    present: (run) => workflow.present(run),
    status(language) {
      const { length } = workflow.open();
      return length > 0 ? [wording[language].status(length)] : [];
    },
    start: () => workflow.follow((task, over) => course.advance(task, over)),
    stop: () => workflow.stop(),
  };
}
