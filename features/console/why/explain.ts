// Reads the story of a run or an event from the ledger. Every `text` is Markdown.
import type { Base } from "../../../core/domain/index.ts";
import type { Event, Kernel, Question, Run } from "../../../core/kernel/index.ts";
import type { People } from "../../../core/ports/people.ts";
import { code, excerpt, formatDuration, formatTime, literal } from "../../../core/ports/wording.ts";
import { answerText, formatDollars, titleOf } from "../../runs/index.ts";
import type { Words } from "./wording.ts";

export interface Link {
  kind: "event" | "run" | "call" | "question";
  id: number;
  at: number;
  text: string;
  /** An event in plain words, with no number and no type. */
  cause?: string;
}

export interface Explanation {
  text: string;
  run?: number;
  /** From the first cause on. */
  chain: Link[];
  steps: Link[];
  /** How it ended, or where it stands. */
  end: string[];
}

const MOST_EVENTS = 3;
const MOST_STEPS = 30;
const LONGEST_CHAIN = 24;

export class Explainer {
  readonly #kernel: Kernel;
  readonly #people: People;
  readonly #timezone: string;
  readonly #words: Words;

  constructor(base: Base, words: Words) {
    this.#kernel = base.kernel;
    this.#people = base.people;
    this.#timezone = base.timezone;
    this.#words = words;
  }

  run(run: Run): Explanation {
    const words = this.#words;
    const [chain, steps, end] = [this.#causes(run), this.#steps(run), this.#end(run)];
    const earlier = steps.length > MOST_STEPS && words.earlierSteps(steps.length - MOST_STEPS);
    const text = [
      `**${words.run(run.id)}**: ${titleOf(run)}`,
      this.#section(
        words.chain,
        chain.map(({ at, text }) => `${formatTime(at, this.#timezone)} ${text}`),
      ),
      this.#section(words.steps, [
        ...(earlier ? [earlier] : []),
        ...steps.slice(-MOST_STEPS).map(({ text }) => text),
      ]),
      ...end,
    ];
    return { text: text.filter(Boolean).join("\n\n"), run: run.id, chain, steps, end };
  }

  event(event: Event): Explanation {
    const words = this.#words;
    const cause = this.#kernel.runs.get(event.cause ?? 0);
    const chain = [...(cause ? this.#causes(cause) : []), this.#eventLink(event)];
    const runs = event.runs.map((id) => `#${id}`).join(", ");
    const end = [
      runs
        ? words.started(runs)
        : words.startedNothing(literal(event.outcome ? words.reason(event.outcome) : words.unread)),
    ];
    const lines = chain.map(({ at, text }) => `${formatTime(at, this.#timezone)} ${text}`);
    return {
      text: [this.#section(words.event(event.id), lines), ...end].join("\n\n"),
      chain,
      steps: [],
      end,
    };
  }

  #section(title: string, lines: string[]): string {
    return lines.length > 0 ? [`**${title}**`, ...lines.map((line) => `- ${line}`)].join("\n") : "";
  }

  #causes(run: Run, depth = 0): Link[] {
    const { runs, events } = this.#kernel;
    const behind = events
      .behind(run.id, { limit: MOST_EVENTS })
      .filter(({ outcome }) => !outcome?.startsWith("question"));
    const earlier = runs.get(run.continues ?? run.parent ?? behind[0]?.cause ?? 0);
    const links = behind.map((event) => this.#eventLink(event));
    const last = links.at(-1);
    const more = events.countBehind(run.id) - MOST_EVENTS;
    if (last && more > 0) {
      last.text += ` ${this.#words.moreEvents(more)}`;
      last.cause += ` ${this.#words.moreEvents(more)}`;
    }
    const rule = run.rule && this.#words.rule(code(run.rule.name), code(run.rule.version));
    const facts = [
      rule,
      run.kind === "agent" ? undefined : code(run.kind),
      run.profile && code(run.profile),
      run.permissions && code(run.permissions),
      run.sandbox && code("sandbox"),
      run.place && code(run.place),
      run.directory && code(run.directory),
    ];
    const text = [this.#words.run(run.id), ...facts].filter(Boolean).join(", ");
    return [
      ...(earlier && depth < LONGEST_CHAIN ? this.#causes(earlier, depth + 1) : []),
      ...links,
      { kind: "run", id: run.id, at: run.startedAt ?? run.createdAt, text },
    ];
  }

  #eventLink({ id, at, type, source, actor }: Event): Link {
    const who = this.#words.from(
      actor ? `${this.#name(actor)} (${literal(source)})` : literal(source),
    );
    const text = `${this.#words.event(id)}, ${code(type)} ${who}`;
    const { causes } = this.#words;
    const kind = source.startsWith("gate:") ? "gate" : (type.split(".")[0] ?? "");
    // `spotter emit` may give any type.
    const say =
      source !== "emit" && Object.hasOwn(causes, kind) && causes[kind as keyof typeof causes];
    const cause = say
      ? say(actor ? this.#name(actor) : "Spotter", literal(source.replace(/^\w+:/, "")))
      : this.#words.emitted(code(type));
    return { kind: "event", id, at, text, cause };
  }

  #steps({ id: run }: Run): Link[] {
    const { runs, questions } = this.#kernel;
    const calls = runs.callsOf(run).map(({ id, at, tool, summary, state }): Link => {
      const text = `${code(`${tool}: ${excerpt(summary, 100)}`)} (${this.#words.calls[state]})`;
      return { kind: "call", id, at, text };
    });
    const asked = questions
      .of(run)
      .map(
        (it): Link => ({ kind: "question", id: it.id, at: it.askedAt, text: this.#question(it) }),
      );
    return [...calls, ...asked].sort((one, other) => one.at - other.at);
  }

  #question(question: Question): string {
    const { text, state, answer } = question;
    const words = this.#words;
    const verdict = answer
      ? words.answered(literal(excerpt(answerText(question))), this.#name(answer.by))
      : words[state === "open" ? "open" : "withdrawn"];
    return `${text.split("\n")[0]} → ${verdict}`;
  }

  #end(run: Run): string[] {
    const { runs, outbox } = this.#kernel;
    const { id, state, hold, usage, startedAt, endedAt, attempts, failure, joined } = run;
    const words = this.#words;
    const facts = [
      `**${words.states[state]}**${hold ? ` (${literal(words.reason(hold))})` : ""}`,
      startedAt && formatDuration((endedAt ?? this.#kernel.now()) - startedAt),
      usage?.model && literal(usage.model),
      usage && literal(formatDollars(usage)),
      attempts > 1 && words.attempts(attempts),
    ];
    const [next] = runs.recent({ continues: id }, 1);
    const stuck = outbox.of(id).find(({ state, error }) => error && state !== "folded");
    return [
      facts.filter(Boolean).join(", "),
      failure?.message,
      joined && words.joined(joined),
      next && words.continued(next.id),
      stuck && words.undelivered(literal(stuck.error ?? "")),
    ].filter((line) => typeof line === "string");
  }

  #name(account: string): string {
    return literal(this.#people.get(account)?.name ?? account);
  }
}
