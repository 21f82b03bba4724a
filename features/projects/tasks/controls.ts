// The tasks as a person or an agent sees them. An owner sees every task, others their own, and a
// group those that were given in it.

import { isOutside, type Kernel, type Message } from "../../../core/kernel/index.ts";
import { maySee } from "../../../core/ports/audience.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import type { Pipeline } from "../delivery/pipeline.ts";
import type { Origin } from "../steps/index.ts";
import type { TaskList } from "./list.ts";
import { canTryAgain, type Task } from "./task.ts";
import { wording } from "./wording.ts";

type Viewer = Pick<Origin, "trust" | "actor" | "audience" | "to" | "language" | "parent">;

function isShown(viewer: Viewer, { origin }: Task): boolean {
  const { trust, parent } = viewer;
  if (isOutside(trust)) return parent !== undefined && origin.parent === parent;
  return maySee(viewer, origin);
}

/** What came of outside text must not become part of a trusted run's context. */
function isWithheld({ parent, trust }: Viewer, { origin }: Task): boolean {
  return parent !== undefined && isOutside(origin.trust) && !isOutside(trust);
}

function bareLine({ id, outcome, stage }: Task): string {
  return `Task ${id} is ${outcome ?? stage}. The person can see it: /tasks ${id}`;
}

export class TaskControls {
  readonly #list: TaskList;
  readonly #pipeline: Pipeline;

  constructor(list: TaskList, pipeline: Pipeline) {
    this.#list = list;
    this.#pipeline = pipeline;
  }

  list(viewer: Viewer): Message {
    const tasks = this.#list.workflow.list(8).filter((task) => isShown(viewer, task));
    if (tasks.length === 0) return { text: wording[viewer.language].none };
    const buttons = tasks
      .slice(0, 6)
      .map(({ id }) => ({ label: `${id}`, command: `/tasks ${id}` }));
    const lines = tasks.map(
      (task) =>
        `- ${isWithheld(viewer, task) ? bareLine(task) : this.#list.line(task, viewer.language)}`,
    );
    return { text: lines.join("\n"), buttons: [buttons] };
  }

  show(id: number, viewer: Viewer): Message {
    const words = wording[viewer.language];
    const task = this.#find(id, viewer);
    if (isWithheld(viewer, task)) return { text: bareLine(task) };
    const { goal, feedback, acceptance, artifact, verify, profile } = this.#list.brief(task);
    const facts: Record<keyof typeof words.facts, string | undefined> = {
      goal: literal(excerpt(feedback ?? goal, 600)),
      acceptance: acceptance && literal(excerpt(acceptance, 600)),
      artifact: artifact && code(artifact),
      verify: verify && code(verify),
      profile: profile && code(profile),
      after: task.after.join(", "),
      tries: verify && `${task.tries}/${task.limit}`,
    };
    const lines = Object.entries(facts).flatMap(([name, value]) =>
      value ? [`- ${words.facts[name as keyof typeof facts]}: ${value}`] : [],
    );
    const text = `${this.#list.result(task, viewer.language)}\n\n${lines.join("\n")}`;
    if (task.outcome) return { text };
    return { text, buttons: [[{ label: words.drop, command: `/tasks drop ${id}` }]] };
  }

  isShown(id: number, viewer: Viewer): boolean {
    const task = this.#list.workflow.get(id);
    return task !== undefined && isShown(viewer, task);
  }

  /** A task that is stuck goes on. One that has failed is added afresh. */
  again(id: number, viewer: Viewer, kernel: Kernel): string {
    const words = wording[viewer.language];
    const task = this.#find(id, viewer);
    if (!canTryAgain(task)) return words.notStuck(id);
    if (!task.outcome) {
      const answer = { option: "again", by: viewer.actor ?? "" };
      const result = kernel.questions.answer(task.question ?? 0, answer, viewer.trust);
      return result === "answered" ? words.triesAgain(id) : words.notStuck(id);
    }
    return words.triesAgain(this.#list.addAfresh(task).id);
  }

  async drop(id: number, viewer: Viewer): Promise<string> {
    const words = wording[viewer.language];
    const task = this.#find(id, viewer);
    if (task.outcome) return words.over(id);
    if (task.delivery !== undefined) {
      if (!(await this.#pipeline.stop(task.delivery))) return words.merging(id);
    } else await this.#list.workflow.abandon(id);
    return words.dropped(id);
  }

  #find(id: number, viewer: Viewer): Task {
    const task = this.#list.workflow.get(id);
    if (!task || !isShown(viewer, task)) throw new Error(wording[viewer.language].unknown(id));
    return task;
  }
}
