// What needs a person now. It is worked out from the ledger each time, so it cannot go stale.
import { type Kernel, type Language, mayAnswer, type Run } from "../../../core/kernel/index.ts";
import {
  type Reader as AnyReader,
  fitsAudience,
  maySee,
  seesPrivate,
} from "../../../core/ports/audience.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { titleOf } from "../../runs/index.ts";
import { stepMark } from "../marks.ts";
import { wording } from "./wording.ts";

export interface Item {
  kind: "question" | "failed" | "task" | "held" | "undelivered" | "rules" | "paused";
  /** Names it in every language, and holds none of its words. */
  key: string;
  /** The question's, the run's, the task's or the letter's number. */
  id?: number;
  at?: number;
  /** One line of Markdown. */
  text: string;
  /** All of it, in Markdown, where there is room. */
  whole?: string;
  /** The run that it is about. */
  run?: number;
  /** The chat command that deals with it. */
  command: string;
}

/** A task or a delivery that failed. It has a title, a headline, or both. */
export interface Failure extends Pick<Item, "id" | "at" | "run" | "command"> {
  title?: string;
  cause?: string;
  /** Markdown. */
  headline?: string;
}

/** What the domains above add to the inbox. */
export interface InboxSources {
  /** Only those that the reader may see. */
  failures(reader: Reader, since: number): Failure[];
  /** From the rules: a `key` for every language, a line of Markdown, and a rule that has `paused` itself. */
  concerns(language: Language): { key: string; text: string; paused?: string }[];
}

export type Reader = AnyReader & { language: Language };

export const REMEMBERED = 3 * 86_400_000;

/** Its first two lines as one, or only the first if a list follows. */
function plain(markdown: string): string {
  const text = markdown.replace(/```\w*|\*\*|`/g, "").replace(/\\(\W)/g, "$1");
  const [first = "", second = ""] = text.split("\n").filter((line) => line.trim());
  return literal(excerpt(second.startsWith("- ") ? first : `${first} ${second}`, 100));
}

/** `since` is when the reader last cleared their failures. */
export function itemsFor(
  kernel: Kernel,
  sources: InboxSources,
  reader: Reader,
  since: number,
): Item[] {
  const { questions, runs, outbox } = kernel;
  const words = wording[reader.language];
  const isTheirs = (work: Pick<Run, "actor" | "to">): boolean => maySee(reader, work);
  const from = Math.max(since + 1, kernel.now() - REMEMBERED);

  const open = questions
    .open()
    .filter((question) => mayAnswer(question, reader.actor ?? "", reader.trust))
    .filter(({ to }) => fitsAudience(reader, to))
    .map(({ id, askedAt, text, run }): Item => {
      const asker = runs.get(run ?? 0);
      const title = asker && isTheirs(asker) && !text.includes(titleOf(asker)) && titleOf(asker);
      return {
        kind: "question",
        key: `question ${id}`,
        id,
        at: askedAt,
        run,
        // Two tasks or rules may ask the very same thing.
        text: title && (asker.title || asker.rule) ? `${title}: ${plain(text)}` : plain(text),
        whole: title ? `**${title}**\n\n${text}` : text,
        command: `/inbox ask ${id}`,
      };
    });
  const concerns = seesPrivate(reader) ? sources.concerns(reader.language) : [];
  const isOfPausedRule = ({ rule }: Run): boolean =>
    rule !== undefined && concerns.some(({ paused }) => paused === rule.name);
  // A later run in its lane has taken a failure's place. A gate's failure is its rule's to report,
  // and a step's is its task's or its delivery's.
  const isLastWord = (run: Run): boolean =>
    run.parent === undefined &&
    !stepMark.of(run) &&
    run.priority !== "housekeeping" &&
    !run.lane.endsWith(" gate") &&
    runs.recent({ lane: run.lane }, 1)[0]?.id === run.id;
  const failed = runs.table
    .select("endedAt >= ? AND state = 'failed' ORDER BY endedAt", from)
    .filter((run) => isTheirs(run) && isLastWord(run) && !isOfPausedRule(run))
    .map(
      (run): Item => ({
        kind: "failed",
        key: `run ${run.id}`,
        id: run.id,
        run: run.id,
        at: run.endedAt,
        text: words.failed(titleOf(run), plain(run.failure?.message ?? "")),
        whole: `**${titleOf(run)}**\n\n${run.failure?.message ?? ""}`,
        command: `/retry ${run.id}`,
      }),
    );
  for (const { id, at, run, command, title, headline, cause } of sources.failures(reader, from)) {
    const why = headline ?? plain(cause ?? "");
    const text = title === undefined ? why : words.failed(literal(title), why);
    failed.push({ kind: "task", key: `${command} ${at}`, id, at, run, text, command });
  }
  // The others are held until an answer, and so have their question above.
  const held = runs
    .inState("held")
    .filter((run) => isTheirs(run) && run.hold !== "stale" && run.hold !== "paused");
  const holds = [...new Set(held.map(({ hold = "" }) => hold))].map((reason): Item => {
    const these = held.filter(({ hold }) => hold === reason);
    return {
      kind: "held",
      key: `held ${these.at(-1)?.id}`,
      run: these[0]?.id,
      at: these[0]?.createdAt,
      text: words.held(these.length, literal(reason.replace("_", "-"))),
      command: "/status",
    };
  });
  if (!seesPrivate(reader)) return [...open, ...failed, ...holds];

  const undelivered = outbox
    .inState("failed")
    .filter(
      ({ createdAt, updates, question }) =>
        createdAt >= from && updates === undefined && question === undefined,
    )
    .map(
      ({ id, createdAt, to, message, run }): Item => ({
        kind: "undelivered",
        key: `letter ${id}`,
        run,
        id,
        at: createdAt,
        text: words.undelivered(literal(to.channel), plain(message.text)),
        command: `/inbox open ${id}`,
      }),
    );
  const rules = concerns.map(({ key: fact, text, paused }): Item => {
    const key = `rules ${sha256(fact, 16)}`;
    if (!paused) return { kind: "rules", key, text, command: "/rules" };
    const last = runs.recent({ rule: paused }).find(({ state }) => state === "failed");
    return {
      kind: "paused",
      key: `${key} ${last?.id}`,
      at: last?.endedAt,
      run: last?.id,
      text: last ? words.pausedItself(code(paused), plain(last.failure?.message ?? "")) : text,
      command: `/rules resume ${paused}`,
    };
  });
  return [...open, ...failed, ...holds, ...undelivered, ...rules];
}
