// A guest's words are outside text, and reach the agent as a file. A guest is told only Spotter's
// fixed sentences, or a reply that an owner has read: the agent has seen the project.

import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Base, ChatContext } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import { excerpt, fill, literal } from "../../../core/ports/wording.ts";
import { type Preparation, quote } from "../../runs/index.ts";
import type { TaskList } from "./list.ts";
import fileNote from "./prompts/feedback-file.md?raw";
import { settings } from "./settings.ts";
import type { Task } from "./task.ts";
import { wording } from "./wording.ts";

const MOST_OPEN = 3;
const MOST_A_DAY = 10;
const DAY = 86_400_000;

export class Guests {
  readonly #base: Base;
  readonly #list: TaskList;
  /** For the files that agents are handed. */
  readonly #folder: string;
  /** A project's name or a folder, looked up when the task begins. */
  readonly #project: string;

  constructor(base: Base, list: TaskList) {
    this.#base = base;
    this.#list = list;
    this.#folder = join(base.home.state, "tasks");
    this.#project = base.settings(settings).SPOTTER_FEEDBACK_PROJECT ?? base.home.workspace;
  }

  /** Gives what to tell the guest. */
  receive(feedback: string, { person, language, at }: ChatContext): string {
    const { kernel, people } = this.#base;
    const words = wording[language];
    if (!feedback.trim()) return words.onlyText;
    const { account } = person;
    const theirs = this.#list.workflow.list(100).filter(({ origin }) => origin.actor === account);
    const open = theirs.filter(({ outcome }) => !outcome).length;
    const today = theirs.filter(({ createdAt }) => kernel.now() - createdAt < DAY).length;
    if (open >= MOST_OPEN || today >= MOST_A_DAY || this.#list.isFull()) return words.tooMuch;

    // The steps' questions and notices are the owner's.
    const owner = { to: people.ownerChat(), language: people.ownerLanguage() };
    const origin = { ...owner, trust: "guest" as const, actor: account, shell: false };
    const goal = wording[owner.language].feedbackFrom(person.name);
    const [{ id }] = this.#list.add([{ goal, feedback }], origin, this.#project) as [Task];
    const task = this.#list.workflow.update(id, { guest: { at, language } });
    const text = this.#heading(task, owner.language);
    const buttons = [[{ label: wording[owner.language].drop, command: `/tasks drop ${id}` }]];
    kernel.outbox.post({
      to: owner.to,
      message: { text, buttons },
      silent: true,
      unprompted: true,
    });
    return words.thanks(id);
  }

  async prepare(task: Task): Promise<Preparation | undefined> {
    const { feedback } = this.#list.brief(task);
    if (!feedback) return undefined;
    const file = this.#file(task);
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await writeFile(file, feedback, { mode: 0o600 });
    return { note: fill(fileNote, { file }), files: [file] };
  }

  removeFile(task: Task): Promise<void> {
    return rm(this.#file(task), { force: true });
  }

  askAboutReply(task: Task): number {
    const { kernel, people } = this.#base;
    const { language } = task.origin;
    const words = wording[language];
    const reply = quote(literal(this.#list.answer(task)));
    return kernel.questions.ask({
      kind: "task",
      lane: `task ${task.id}`,
      key: "reply",
      run: task.worked,
      language,
      to: people.reach(undefined),
      text: [this.#heading(task, language), words.draft, reply].join("\n\n"),
      options: [
        { id: "send", label: words.send },
        { id: "close", label: words.close },
      ],
    }).id;
  }

  tell(task: Task, mayReply: boolean): void {
    const { kernel, people } = this.#base;
    const { id, guest, origin, outcome, delivery } = task;
    if (outcome === "failed" && delivery === undefined) {
      const message = { text: this.#list.result(task, origin.language) };
      kernel.outbox.post({ to: origin.to, message, run: task.setback, unprompted: true });
    }
    if (!guest || !people.get(origin.actor ?? "")) return;
    const words = wording[guest.language];
    const isChanged = outcome === "done" && delivery !== undefined;
    const text = mayReply
      ? `${words.replyTo(id)}\n\n${literal(this.#list.answer(task))}`
      : (isChanged ? words.acted : outcome === "failed" ? words.passedOn : words.closed)(id);
    kernel.outbox.post({ to: guest.at, message: { text } });
  }

  #heading(task: Task, language: Language): string {
    const { goal, feedback = "" } = this.#list.brief(task);
    const said = quote(literal(excerpt(feedback, 600)));
    return `💬 ${literal(goal)} (${wording[language].task(task.id)})\n${said}`;
  }

  #file({ id }: Task): string {
    return join(this.#folder, `feedback-${id}.txt`);
  }
}
