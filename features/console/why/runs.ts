// The runs as data, for the console and for programs.
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import { hasEnded, type Run } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { stepMark } from "../../chat/index.ts";
import type { RunHooks } from "../../runs/index.ts";

export interface RunSummary
  extends Pick<
    Run,
    | "id"
    | "kind"
    | "state"
    | "hold"
    | "aside"
    | "lane"
    | "conversation"
    | "priority"
    | "createdAt"
    | "startedAt"
    | "endedAt"
    | "usage"
    | "joined"
  > {
  title: string;
  /** The one that it answers in. */
  channel?: string;
  rule?: string;
  failure?: string;
}

export interface RunDetail extends RunSummary {
  /** The prompt or the shell line. */
  asked?: string;
  /** The answer, or what the command printed. */
  said?: string;
  /** Markdown. */
  problem?: string;
  canRetry: boolean;
}

const MOST_LISTED = 200;
const LONGEST_TEXT = 50_000;
const FILTERS = {
  all: "1",
  active: "state IN ('queued', 'running', 'waiting', 'held')",
  failed: "state IN ('failed', 'interrupted')",
  chat: "conversation IS NOT NULL",
  rules: "rule IS NOT NULL",
};
const SEARCHED = `lower(printf('#%d %s %s %s %s %s', id, rule, doc ->> '$.failure.message',
  texts ->> 'title', texts ->> 'prompt', texts ->> 'answer'))`;
const HAS_EVERY_WORD = `NOT EXISTS (SELECT 1 FROM (SELECT value FROM json_each(?))
  WHERE instr(${SEARCHED}, lower(value)) = 0)`;

function summaryOf(run: Run): RunSummary {
  const { id, kind, state, hold, aside, lane, priority, createdAt, startedAt, endedAt, usage } =
    run;
  const title = excerpt(run.title ?? run.rule?.name ?? (run.prompt || kind), 120);
  const times = { createdAt, startedAt, endedAt };
  const cause = { rule: run.rule?.name, failure: run.failure?.kind, joined: run.joined };
  const where = { lane, conversation: run.conversation, channel: run.to?.channel };
  return { id, title, kind, state, hold, aside, ...where, priority, ...times, usage, ...cause };
}

export function addRunViews({ kernel, actions, secrets }: Base, hooks: RunHooks): void {
  const { runs, questions } = kernel;

  /** Masked first, since a secret that is cut in two is not recognised. */
  function shown(text: string | undefined): string | undefined {
    const masked = text && secrets.mask(text);
    return masked && masked.length > LONGEST_TEXT
      ? `${masked.slice(0, LONGEST_TEXT).toWellFormed()}\n[…]`
      : masked;
  }

  function canRetry(run: Run): boolean {
    if (!hasEnded(run) || run.state === "done") return false;
    if (runs.recent({ continues: run.id }, 1).length > 0) return false;
    // A task's or a delivery's step counts only while that one asks what to do.
    if (stepMark.of(run)) return questions.of(run.id).some(({ state }) => state === "open");
    return !hooks.revise.collect(run).some((it) => typeof it === "string");
  }

  actions.add({
    name: "runs.list",
    who: ["owner", "owner's run"],
    input: z.object({
      limit: z.int().min(0).default(50),
      before: z.int().default(Number.MAX_SAFE_INTEGER),
      rule: z.string().optional(),
      query: z.string().max(500).default(""),
      show: z.enum(["all", "active", "failed", "chat", "rules"]).default("all"),
    }),
    run({ limit, before, rule, query, show }) {
      const words = query.split(/\s+/).filter(Boolean);
      const conditions: [string, unknown][] = [["id < ?", before]];
      if (rule !== undefined) conditions.push(["rule = ?", rule]);
      if (words.length > 0) conditions.push([HAS_EVERY_WORD, JSON.stringify(words)]);
      const where = [FILTERS[show], ...conditions.map(([sql]) => sql)].join(" AND ");
      const values = [...conditions.map(([, value]) => value), Math.min(limit, MOST_LISTED)];
      return runs.table.select(`${where} ORDER BY id DESC LIMIT ?`, ...values).map(summaryOf);
    },
    console: true,
  });
  actions.add({
    name: "runs.get",
    who: ["owner"],
    input: z.object({ run: z.int() }),
    run({ run: id }): RunDetail {
      const run = runs.get(id);
      if (!run) throw new Error("The ledger has no such run. It may have expired.");
      // A job's input means something only to that job.
      const asked = ["agent", "command"].includes(run.kind) ? shown(run.prompt) : undefined;
      const texts = { asked, said: shown(run.answer), problem: run.failure?.message };
      return { ...summaryOf(run), ...texts, canRetry: canRetry(run) };
    },
    console: true,
  });
}
