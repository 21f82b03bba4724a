// A question is answered once, by someone entitled to, and its handler runs in that transaction.
// An approval is a grant for one call, and is spent before the call runs.
import type { Ledger } from "./ledger.ts";
import type { Answer, Question, QuestionDraft, Trust } from "./nouns.ts";
import type { Outbox } from "./outbox.ts";
import type { Runs } from "./runs.ts";
import { Table } from "./table.ts";

export type Answered = "answered" | "closed" | "forbidden" | "invalid";

export function mayAnswer(question: Question, account: string, trust: Trust): boolean {
  return trust === "owner" || (trust === "member" && question.audience === account);
}

export class Questions {
  readonly table: Table<Question>;
  readonly #ledger: Ledger;
  readonly #runs: Runs;
  readonly #outbox: Outbox;
  readonly #handlers = new Map<string, (question: Question) => void>();

  constructor(ledger: Ledger, runs: Runs, outbox: Outbox) {
    this.table = new Table(ledger, "questions", ["text", "data"]);
    this.#ledger = ledger;
    this.#runs = runs;
    this.#outbox = outbox;
  }

  /** `handler` is synchronous. For slower work it enqueues a job. */
  handle(kind: string, handler: (question: Question) => void): void {
    this.#handlers.set(kind, handler);
  }

  /** Asks and posts it, or gives the earlier question that makes asking needless. */
  ask(draft: QuestionDraft): Question {
    return this.#ledger.together(() => {
      const run = draft.run === undefined ? undefined : this.#runs.get(draft.run);
      const earlier = this.withKey(draft.lane, draft.key).find(
        ({ state, chain }) =>
          state === "open" || (state === "answered" && run && chain === run.chain),
      );
      if (earlier) return earlier;
      const asked = { state: "open" as const, chain: run?.chain, askedAt: this.#ledger.now() };
      const question = this.table.insert("asked", { ...draft, ...asked });
      const isUnwatched = draft.unprompted ?? (run !== undefined && run.priority !== "person");
      const unprompted = isUnwatched && !draft.urgent;
      for (const to of draft.to) {
        const message = { text: draft.text };
        this.#outbox.post({ to, message, question: question.id, run: draft.run, unprompted });
      }
      return question;
    });
  }

  answer(id: number, answer: Answer, trust: Trust): Answered {
    return this.#ledger.transaction(() => {
      const question = this.table.get(id);
      if (!question) return "invalid";
      if (!mayAnswer(question, answer.by, trust)) return "forbidden";
      if (question.state !== "open") return "closed";
      const named = question.options.some((option) => option.id === answer.option);
      const isFree = question.freeText && answer.option === undefined && answer.text;
      if (!named && !isFree) return "invalid";
      const grant = question.grants && named && answer.option !== "deny" ? "unused" : undefined;
      const answered = this.#close(id, { state: "answered", answer, grant });
      this.#handlers.get(question.kind)?.(answered);
      return "answered";
    });
  }

  withdraw(id: number): void {
    this.#ledger.together(() => {
      if (this.table.get(id)?.state === "open") this.#close(id, { state: "withdrawn" });
    });
  }

  /** Uses up the run's grant for that call, if it has one. */
  spendGrant(run: number, fingerprint: string): boolean {
    const found = this.of(run).find((it) => it.grant === "unused" && it.grants === fingerprint);
    if (found) this.table.update(found.id, "spent", { grant: "spent" });
    return found !== undefined;
  }

  /** Withdraws an ended run's open questions, and voids and returns its unused grants. */
  closeFor(run: number): Question[] {
    return this.#ledger.together(() => {
      for (const { id } of this.of(run)) this.withdraw(id);
      const unused = this.of(run).filter(({ grant }) => grant === "unused");
      return unused.map(({ id }) => this.table.update(id, "voided", { grant: "void" }));
    });
  }

  get(id: number): Question | undefined {
    return this.table.get(id);
  }

  /** Oldest first. */
  open(): Question[] {
    return this.table.select("state = 'open' ORDER BY id");
  }

  of(run: number): Question[] {
    return this.table.select("run = ? ORDER BY id", run);
  }

  /** Newest first. */
  withKey(lane: string, key: string): Question[] {
    return this.table.select("lane = ? AND key = ? ORDER BY id DESC", lane, key);
  }

  #close(id: number, patch: Partial<Question> & Pick<Question, "state">): Question {
    const closed = this.table.update(id, patch.state, { ...patch, closedAt: this.#ledger.now() });
    for (const { id: updates, to, message, state } of this.#outbox.showing(id)) {
      if (state === "held") this.#outbox.fold(updates);
      else this.#outbox.post({ to, message, question: id, updates, silent: true });
    }
    return closed;
  }
}
