// The tasks, and how they are put into words.

import type { Base } from "../../../core/domain/index.ts";
import type { Kernel, Language, Run } from "../../../core/kernel/index.ts";
import { maySee } from "../../../core/ports/audience.ts";
import { code, excerpt, fence, literal } from "../../../core/ports/wording.ts";
import { showInvisible } from "../../changes/index.ts";
import type { Runs } from "../../runs/index.ts";
import type { Pipeline } from "../delivery/pipeline.ts";
import { headlineOf } from "../delivery/report.ts";
import { type Origin, ownersOf, Workflow } from "../steps/index.ts";
import { settings } from "./settings.ts";
import type { Brief, Task } from "./task.ts";
import { wording } from "./wording.ts";

export interface Planned extends Brief {
  key?: string;
  /** Keys of earlier tasks in the plan, or numbers of tasks that were added before. */
  after?: (string | number)[];
}

const MOST_OPEN = 50;
const NAMED_OUTPUTS = 8;
const LONGEST_ANSWER = 12_000;

export class TaskList {
  readonly workflow: Workflow<Task>;
  /** How often a task tries before it asks. */
  readonly tries: number;
  readonly #base: Base;
  readonly #pipeline: Pipeline;

  constructor(base: Base, runs: Runs, pipeline: Pipeline) {
    this.#base = base;
    this.#pipeline = pipeline;
    this.workflow = new Workflow("tasks", base, runs);
    this.tries = base.settings(settings).SPOTTER_TASK_TRIES;
  }

  /** Adds all of them, or throws and adds none. `isElsewhere`: not the asker's own directory. */
  add(planned: Planned[], origin: Origin, project: string, isElsewhere = false): Task[] {
    const { kernel } = this.#base;
    return kernel.transaction(() => {
      if (this.isFull(planned.length)) {
        throw new Error(`The board holds at most ${MOST_OPEN} open tasks. Let some end first.`);
      }
      const plan = planned.map(() => this.workflow.nextId());
      const keys = new Map<string, number>();
      const tasks = planned.map(({ key, after: names = [], ...brief }, index): Task => {
        const id = plan[index] ?? 0;
        const after = names.map((name) => keys.get(`${name}`) ?? this.#earlier(name, origin));
        if (key !== undefined && keys.has(key)) throw new Error(`Two tasks have the key "${key}".`);
        if (key !== undefined) keys.set(key, id);
        const event = record(kernel, id, brief, origin);
        const fresh = {
          stage: "waiting" as const,
          tries: 0,
          limit: this.tries,
          createdAt: kernel.now(),
        };
        return { ...fresh, id, brief: event, plan, after, origin, project };
      });
      const question = this.#askConsent(tasks, isElsewhere);
      const asked = question === undefined ? {} : { stage: "consent" as const, question };
      return tasks.map((task) => this.workflow.put({ ...task, ...asked }));
    });
  }

  /** Adds a failed task again, and with it the tasks that nothing but its failure has blocked. */
  addAfresh(failed: Task): Task {
    const { workflow } = this;
    const ended = workflow.endedSince(0).filter((it) => it.outcome === "blocked" && !it.successor);
    const renewed = [failed];
    const isRenewed = ({ id }: Task): boolean => renewed.some((it) => it.id === id);
    const canPass = (it: Task): boolean => isRenewed(it) || (it.outcome ?? "done") === "done";
    // A task comes after those that it needs, so one pass finds a whole chain.
    for (const task of ended.sort((one, other) => one.id - other.id)) {
      const needs = task.after.map((id) => this.#latest(id));
      if (needs.some(isRenewed) && needs.every(canPass)) renewed.push(task);
    }
    return this.#base.kernel.transaction(() => {
      // Each plan has its own asker, and is reported as one.
      for (const plan of new Set(renewed.map((it) => it.plan[0]))) {
        const tasks = renewed.filter((it) => it.plan[0] === plan);
        const { origin, project } = tasks[0] as Task;
        const planned = tasks.map((it) => ({
          ...this.brief(it),
          key: `${it.id}`,
          after: it.after.map((id) => this.#latest(id).id),
        }));
        const added = this.add(planned, origin, project);
        for (const [at, { id }] of tasks.entries())
          workflow.update(id, { successor: added[at]?.id });
      }
      return this.#latest(failed.id);
    });
  }

  isFull(more = 1): boolean {
    return this.workflow.open().length + more > MOST_OPEN;
  }

  brief({ brief }: Task): Brief {
    return this.#base.kernel.events.get(brief)?.payload as Brief;
  }

  /** Plain text. */
  title(task: Task): string {
    // Its text may have been erased.
    const brief: Brief | undefined = this.brief(task);
    return excerpt(brief?.title ?? brief?.goal ?? "");
  }

  /** One line of Markdown. */
  line(task: Task, language: Language): string {
    const { states, marks } = wording[language];
    const { id, outcome, stage, after } = task;
    const open = after.filter((it) => !this.workflow.get(it)?.outcome);
    const waits =
      !outcome && open.length > 0 ? ` (${wording[language].after(open.join(", "))})` : "";
    const mark = marks[outcome ?? (task.question === undefined ? "working" : "asking")];
    return `${mark} **${id}** ${literal(this.title(task))}: ${states[outcome ?? stage]}${waits}`;
  }

  /** What came of it so far, in Markdown. */
  result(task: Task, language: Language): string {
    return [this.line(task, language), ...this.findings(task, language)].join("\n\n");
  }

  /** The same in paragraphs, without the task's line. */
  findings(task: Task, language: Language): string[] {
    const words = wording[language];
    const { verify, deliver } = this.brief(task);
    const { outcome, checkout, commit } = task;
    const delivery = this.#pipeline.workflow.get(task.delivery ?? 0);
    const parts = [
      this.answer(task).slice(0, LONGEST_ANSWER).toWellFormed(),
      outcome === "done" ? verify && words.verified(code(verify)) : this.setback(task),
      checkout &&
        commit &&
        !delivery &&
        words.onBranch(code(checkout.branch), code(checkout.repository)),
      outcome && this.outputs(task, language),
      outcome === "done" && deliver && !commit && words.unchanged,
      delivery && headlineOf(delivery, language),
    ];
    return parts.flatMap((it) => it || []);
  }

  outputs({ outputs }: Task, language: Language): string | undefined {
    if (!outputs) return undefined;
    const named = outputs.names.slice(0, NAMED_OUTPUTS).map((name) => code(name));
    const more = outputs.names.length > NAMED_OUTPUTS ? ["…"] : [];
    return wording[language].outputs(code(outputs.folder), [...named, ...more].join(", "));
  }

  answer({ worked }: Task): string {
    return this.#run(worked)?.answer ?? "";
  }

  /** Why the last try failed, in Markdown. */
  setback({ setback }: Task): string {
    const { kind, prompt = "", failure } = this.#run(setback) ?? {};
    return [kind === "command" && `${code(prompt)}:`, failure?.message].filter(Boolean).join(" ");
  }

  /** The same, without the command that failed. */
  cause({ setback }: Task): string {
    return this.#run(setback)?.failure?.message ?? "";
  }

  /** The task, or the one that has taken its place. */
  #latest(id: number): Task {
    const task = this.workflow.require(id);
    return task.successor ? this.#latest(task.successor) : task;
  }

  #run(id = 0): Run | undefined {
    return this.#base.kernel.runs.get(id);
  }

  #earlier(name: string | number, asker: Origin): number {
    const task = this.workflow.get(Number(name));
    // Its result goes to the new task's agent, so it must be the asker's kind of text.
    const isOwn = task?.origin.trust === asker.trust && maySee(asker, task.origin);
    if (task && isOwn) return task.id;
    throw new Error(
      `"${name}" in after is neither the key of a task before it in the list, nor a task of yours on the board.`,
    );
  }

  /** An owner allows what the asker could not have done unasked. */
  #askConsent(tasks: Task[], isElsewhere: boolean): number | undefined {
    const { kernel, people } = this.#base;
    const { id, origin, project } = tasks[0] as Task;
    if (origin.shell) return undefined;
    const { to, language, unprompted } = ownersOf(origin, people);
    const words = wording[language];
    const entries = tasks.map((task) => {
      const { verify, profile = origin.profile } = this.brief(task);
      const needs = [
        profile !== origin.profile && words.withProfile(code(profile ?? "")),
        verify && fence(showInvisible(verify), "sh"),
      ].filter(Boolean);
      return [`**${task.id}** ${literal(this.title(task))}`, ...needs];
    });
    if (!isElsewhere && entries.every(({ length }) => length === 1)) return undefined;
    return kernel.questions.ask({
      kind: "task",
      lane: `task ${id}`,
      key: "consent",
      language,
      destructive: true,
      to,
      unprompted,
      text: [words.consent(code(project)), ...entries.map((it) => it.join("\n"))].join("\n\n"),
      options: [
        { id: "allow", label: words.allow },
        { id: "deny", label: words.deny },
      ],
    }).id;
  }
}

function record(kernel: Kernel, id: number, payload: Brief, origin: Origin): number {
  const { trust, actor, parent: cause } = origin;
  const event = { source: "tasks", key: `${id}`, type: "task.added", trust, actor, cause, payload };
  const stored = kernel.events.record({ ...event, inbox: true });
  kernel.events.settle(stored.id, { outcome: `it is task ${id}` });
  return stored.id;
}
