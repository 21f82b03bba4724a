// Chooses a task's next step. What the agent says ends only a task that has no verification.
import type { Base } from "../../../core/domain/index.ts";
import type { Question, Run, RunDraft } from "../../../core/kernel/index.ts";
import { fill, literal } from "../../../core/ports/wording.ts";
import { quote } from "../../runs/index.ts";
import type { Pipeline } from "../delivery/pipeline.ts";
import { type Over, originOf, pushBack, stepOf } from "../steps/index.ts";
import type { Guests } from "./guests.ts";
import type { TaskList } from "./list.ts";
import { promptFor } from "./prompt.ts";
import resultsPrompt from "./prompts/results.md?raw";
import type { Outcome, Stage, Task } from "./task.ts";
import { wording } from "./wording.ts";

const LONGEST_VERIFICATION = 3_600_000;

export class Flow {
  readonly #base: Base;
  readonly #list: TaskList;
  readonly #guests: Guests;
  readonly #pipeline: Pipeline;

  constructor(base: Base, list: TaskList, guests: Guests, pipeline: Pipeline) {
    this.#base = base;
    this.#list = list;
    this.#guests = guests;
    this.#pipeline = pipeline;
  }

  advance(task: Task, { run, question }: Over): void {
    if (task.stage === "delivery") return this.#afterDelivery(task);
    if (task.abandoned) return this.#end(task, "dropped");
    if (question) return this.#answered(task, question);
    if (!run) return this.#beginIfFree(task);
    const ran = task.stage === "work" ? { ...task, worked: run.id } : task;
    if (run.state === "failed") return this.#failed({ ...ran, setback: run.id }, run);
    if (run.state !== "done") return this.#end(ran, "dropped");
    const { verify, artifact } = this.#list.brief(task);
    if (task.stage === "open") return this.#work(task);
    if (task.stage === "work" && (task.checkout || artifact)) return this.#job(ran, "save");
    if (task.stage === "verify" || !verify) return this.#passed(ran);
    const command = { kind: "command", prompt: verify, directory: task.directory, safe: true };
    this.#start(ran, "verify", { ...command, timeoutMs: LONGEST_VERIFICATION });
  }

  #beginIfFree(task: Task): void {
    const before = task.after.map((id) => this.#list.workflow.require(id).outcome);
    if (before.some((it) => it && it !== "done")) return this.#end(task, "blocked");
    if (before.some((it) => !it)) return;
    if (task.directory) return this.#work(task);
    const { verify, feedback } = this.#list.brief(task);
    if (verify || feedback) this.#job(task, "open");
    else this.#work({ ...task, directory: task.project });
  }

  #work(task: Task, hint?: string): void {
    const { origin, directory, worked, tries } = task;
    if (tries === 0 && this.#mustTakeTurns(task)) {
      return void this.#list.workflow.put({ ...task, stage: "waiting", run: undefined });
    }
    const { profile = origin.profile } = this.#list.brief(task);
    this.#start({ ...task, tries: tries + 1 }, "work", {
      kind: "agent",
      prompt: promptFor(this.#list, task, hint),
      directory,
      profile,
      budget: origin.budget,
      model: profile === origin.profile ? origin.model : undefined,
      session: worked === undefined ? "fresh" : { of: worked },
    });
  }

  /** Without worktrees, one task's verification would see another's half-done work. */
  #mustTakeTurns(task: Task): boolean {
    const isInPlace = (it: Task): boolean =>
      it.directory === task.project && this.#list.brief(it).verify !== undefined;
    return (
      isInPlace(task) && this.#list.workflow.open().some((it) => it.tries > 0 && isInPlace(it))
    );
  }

  #failed(task: Task, run: Run): void {
    const { kernel, people } = this.#base;
    const { id, origin, stage, tries, limit } = task;
    if (!this.#list.brief(task).verify) return this.#end(task, "failed");
    // The runner has already tried again where that could help an agent that failed.
    if ((stage === "verify" || stage === "save") && tries < limit) return this.#work(task);
    const { language, actor } = origin;
    const words = wording[language];
    const question = kernel.questions.ask({
      kind: "task",
      lane: `task ${id}`,
      key: `stuck ${run.id}`,
      run: run.id,
      language,
      to: people.reach(origin.to, actor),
      audience: actor,
      text: [
        words.stuck(id, literal(this.#list.title(task)), tries),
        this.#list.setback(task),
        words.hint,
      ].join("\n\n"),
      options: [
        { id: "again", label: words.again },
        { id: "drop", label: words.drop },
      ],
      freeText: true,
    });
    this.#list.workflow.put({ ...task, stage: "stuck", run: undefined, question: question.id });
  }

  #answered(asked: Task, { answer }: Question): void {
    const task = { ...asked, question: undefined };
    if (task.stage === "reply") return this.#end(task, "done", answer?.option === "send");
    if (task.stage === "consent") {
      if (answer?.option !== "allow") return this.#end(task, "denied");
      return void this.#list.workflow.put({ ...task, stage: "waiting" });
    }
    if (!answer || answer.option === "drop") return this.#end(task, "dropped");
    const renewed = { ...task, limit: task.tries + this.#list.tries };
    if (task.directory) this.#work(renewed, answer.text);
    else this.#job(renewed, "open");
  }

  #passed(task: Task): void {
    const { kernel, people } = this.#base;
    const { checkout, commit, worked = 0 } = task;
    const rested = { ...task, run: undefined, setback: undefined };
    if (checkout?.main && commit) {
      // The branch is its agent's work, so it is delivered with that agent's rights.
      const origin = originOf(kernel.runs.table.require(worked), people);
      const { repository, main, branch } = checkout;
      const { id } = this.#pipeline.begin({ repository, main, branch, commit }, origin);
      return void this.#list.workflow.put({ ...rested, stage: "delivery", delivery: id });
    }
    if (!this.#list.brief(task).feedback || !this.#list.answer(task))
      return this.#end(rested, "done");
    this.#list.workflow.put({
      ...rested,
      stage: "reply",
      question: this.#guests.askAboutReply(task),
    });
  }

  #afterDelivery(task: Task): void {
    const { outcome } = this.#pipeline.workflow.require(task.delivery ?? 0);
    if (!outcome) return;
    if (outcome === "merged" || outcome === "released") return this.#end(task, "done");
    this.#end(task, outcome === "stopped" || outcome === "rejected" ? "dropped" : "failed");
  }

  #job(task: Task, stage: Stage): void {
    this.#start(task, stage, { kind: `task.${stage}`, prompt: `${task.id}`, safe: true });
  }

  #start(
    task: Task,
    stage: Stage,
    draft: Partial<RunDraft> & Pick<RunDraft, "kind" | "prompt">,
  ): void {
    const { kernel } = this.#base;
    const step = {
      ...stepOf(`task ${task.id}`, task.origin),
      title: this.#list.title(task),
      ...draft,
    };
    this.#list.workflow.put({
      ...task,
      stage,
      run: kernel.runs.enqueue(step).id,
      question: undefined,
    });
  }

  #end(open: Task, outcome: Outcome, mayReply = false): void {
    const { kernel } = this.#base;
    const over = { outcome, run: undefined, question: undefined, endedAt: kernel.now() };
    const task = this.#list.workflow.put({ ...open, ...over });
    const { id, origin, checkout } = task;
    if (checkout) {
      const job = { kind: "task.close", prompt: `${id}`, safe: true, labels: {} };
      kernel.runs.enqueue({
        ...stepOf(`task ${id}`, origin),
        title: this.#list.title(task),
        ...job,
      });
    }
    if (this.#list.brief(task).feedback) return this.#guests.tell(task, mayReply);
    const plan = task.plan.map((it) => this.#list.workflow.require(it));
    if (plan.some((it) => !it.outcome)) return;
    const results = plan.map((it) => quote(this.#list.result(it, "en"))).join("\n\n");
    const title = wording[origin.language].resultsOf(task.plan.join(", "));
    if (pushBack(kernel, origin, title, fill(resultsPrompt, { results }))) return;
    const text = plan.map((it) => this.#list.result(it, origin.language)).join("\n\n");
    const unprompted = origin.parent !== undefined;
    const silent = unprompted && plan.every((it) => it.outcome !== "failed");
    // A reply goes on in that run's directory, which a worktree does not outlast.
    const run = checkout ? undefined : task.worked;
    kernel.outbox.post({ to: origin.to, message: { text }, run, unprompted, silent });
  }
}
