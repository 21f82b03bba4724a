// What the notes state, line by line, and what is known of each line's truth. A verdict is kept by the
// hash of its line, so it ends when the line changes, and holds nothing that was to be forgotten.
import type { Kernel, Records } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { daysBetween } from "../../memory/index.ts";
import { digest, type Finding, finding } from "./finding.ts";
import type { Note } from "./notes.ts";
import type { Phrases } from "./wording.ts";

export interface Statement {
  id: string;
  path: string;
  line: number;
  text: string;
}

/** The agent's last look at a statement. Without `holds`, it found nothing to compare it with. */
export interface Verdict {
  day: string;
  holds?: boolean;
  /** The event whose payload is the `Contradiction`. /forget can erase an event's text. */
  event?: number;
}

export interface Contradiction {
  evidence: string;
  found: string;
}

/** A line that was held against the real thing with no model. */
export interface Comparison {
  path: string;
  line: number;
  /** Unset: they agree. */
  fault?: Finding;
}

/** Counts of statements. One that was found wrong is a finding, and in neither. */
export interface Coverage {
  verified: number;
  unverified: number;
}

const VERIFIED_DAYS = 30;
const NO_STATEMENT = /^\s*(#|<!--.*-->\s*$|[^\p{L}\p{N}]*$)/u;

/** By the digest of a note's path, and then by `Statement.id`. */
export function verdictsOf(kernel: Pick<Kernel, "records">): Records<Record<string, Verdict>> {
  return kernel.records("check.verdicts");
}

export function statementsIn(notes: Note[]): Statement[] {
  return notes
    .filter(({ kind }) => kind === "memory")
    .flatMap(({ path, lines }) =>
      lines.flatMap((whole, index) => {
        if (NO_STATEMENT.test(whole)) return [];
        const text = whole.replace(/^\s*[-*+]\s/, "").trim();
        return { id: digest(path, text), path, line: index + 1, text };
      }),
    );
}

export function verdictLookup(
  kernel: Pick<Kernel, "records"> | undefined,
): (statement: Statement) => Verdict | undefined {
  const all = kernel ? verdictsOf(kernel).values() : [];
  const byId = new Map(all.flatMap((it) => Object.entries(it)));
  return ({ id }) => byId.get(id);
}

export function findStaleStatements(
  kernel: Pick<Kernel, "records" | "events">,
  statements: Statement[],
  words: Phrases,
): Finding[] {
  const verdictOf = verdictLookup(kernel);
  return statements.flatMap((statement) => {
    const event = verdictOf(statement)?.event;
    const payload = event && (kernel.events.get(event)?.payload as Contradiction | undefined);
    return payload ? staleFinding(statement, payload, words) : [];
  });
}

export function staleFinding(it: Statement, shown: Contradiction, words: Phrases): Finding {
  const said = words.contradicted(excerpt(it.text, 80), shown.evidence, shown.found, it.path);
  return finding("fact-stale", it, it.id, said);
}

export function coverageOf(
  statements: Statement[],
  comparisons: Comparison[],
  verdictOf: (statement: Statement) => Verdict | undefined,
  today: string,
): Coverage {
  const place = ({ path, line }: Comparison): string => `${path}:${line}`;
  const truth = new Map<string, boolean | undefined>();
  for (const statement of statements) {
    const { day = today, holds } = verdictOf(statement) ?? {};
    const isOutdated = holds && daysBetween(day, today) > VERIFIED_DAYS;
    truth.set(place(statement), isOutdated ? undefined : holds);
  }
  for (const it of comparisons) truth.set(place(it), !it.fault && truth.get(place(it)) !== false);
  const count = (state?: boolean): number =>
    [...truth.values()].filter((it) => it === state).length;
  return { verified: count(true), unverified: count(undefined) };
}
