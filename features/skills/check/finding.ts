// What the checker finds, and the score that follows from it.
import { sha256 } from "../../../core/system/hash.ts";

/** The points that one finding of a kind costs. docs/reference.md lists them. */
export const WEIGHTS = {
  "rules-invalid": 2,
  "unsafe-text": 1.5,
  "rule-failing": 1,
  "fact-wrong": 1,
  "fact-stale": 1,
  "skill-invalid": 1,
  "cost-spike": 1,
  "over-cap": 1,
  "schedule-differs": 0.5,
  "port-differs": 0.5,
  "target-missing": 0.5,
  "skill-list-differs": 0.5,
  "rule-futile": 0.5,
  "dead-link": 0.5,
  "dead-path": 0.3,
  "todo-overdue": 0.3,
  "todo-date": 0.2,
  "todo-stale": 0.1,
  "scratch-expired": 0.1,
  "fact-unapproved": 0,
};
/** So that forty overdue to-dos cannot hide a failing rule. */
const MOST_FOR_A_KIND = 2;

export type Kind = keyof typeof WEIGHTS;

/** Plain text. */
export interface Words {
  message: string;
  /** An order that stands alone. */
  fix: string;
}

export interface Finding extends Words {
  /** The same from day to day, in any language, and wherever the line moves. */
  id: string;
  kind: Kind;
  /** From the workspace; or `rules.json` or `state/ledger.db`, in the home. */
  path: string;
  /** From 1. */
  line?: number;
}

export function digest(...parts: unknown[]): string {
  return sha256(JSON.stringify(parts), 16);
}

/** `subject` tells it from the others of its kind in that file. */
export function idOf(kind: Kind, path: string, subject: string): string {
  return digest(kind, path, subject);
}

export function finding(
  kind: Kind,
  { path, line }: Pick<Finding, "path" | "line">,
  subject: string,
  words: Words,
): Finding {
  return { id: idOf(kind, path, subject), kind, path, line, ...words };
}

export function scoreOf(findings: Pick<Finding, "kind">[]): number {
  const lost = Object.entries(WEIGHTS).map(([kind, weight]) =>
    Math.min(MOST_FOR_A_KIND, weight * findings.filter((it) => it.kind === kind).length),
  );
  return Math.max(0, Math.round(100 - 10 * lost.reduce((sum, points) => sum + points))) / 10;
}
