// A verdict counts, and a statement may be changed, only on evidence that the agent's run has really
// seen. What a round takes out of a note is retired for good, so a guess must never get that far.
import { basename } from "node:path";
import type { Run, Runs } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { pathInside, realPath, resolvePath } from "../../../core/system/paths.ts";
import { isLasting, readText, selfReview } from "../../memory/index.ts";
import type { Guarding } from "../../runs/index.ts";
import { MANUALS, names, statementsIn } from "../check/index.ts";
import type { Claim } from "./turns.ts";

type Edit = Partial<{ old_string: string; new_string: string; replace_all: boolean }>;

const real = (run: Run, path: string): string => realPath(resolvePath(run.directory ?? "/", path));

/** A note is no evidence for a note. A path that is cut short ends in an ellipsis. */
function filesRead(runs: Runs, run: Run): string[] {
  const isNote = (way = ""): boolean =>
    isLasting(way) || MANUALS.includes(way) || /^(memory|todo)\/|^skills\/.*\.md$/.test(way);
  return runs
    .callsOf(run.id)
    .filter(
      ({ readOnly, state, tool }) => readOnly && state === "done" && !/^G(rep|lob)$/.test(tool),
    )
    .map(({ summary }) => real(run, summary))
    .filter((path) => !isNote(pathInside(run.directory ?? "/", path)));
}

/** The claims that have evidence. */
export function proven(runs: Runs, agent: Run, claims: Claim[]): Claim[] {
  const [read, briefed] = [filesRead(runs, agent), selfReview.of(agent)?.briefed ?? []];
  return claims.filter(({ evidence }) => {
    const path = real(agent, evidence.replace(/:[\d-]+$/, ""));
    const isIt = (it: string): boolean =>
      it.endsWith("…") ? path.startsWith(it.slice(0, -1)) : it === path;
    return briefed.includes(evidence) || read.some(isIt);
  });
}

function edited(text: string, input: Edit & { content?: string; edits?: Edit[] }): string {
  if (typeof input.content === "string") return input.content;
  return (Array.isArray(input.edits) ? input.edits : [input]).reduce(
    (whole, { old_string: old = "", new_string: fresh = "", replace_all: all }) =>
      whole[all ? "replaceAll" : "replace"](old, () => fresh),
    text,
  );
}

export function demandEvidence(runs: Runs, run: Run, call: ToolCall): Guarding | undefined {
  const [rights, [file]] = [selfReview.of(run), call.paths];
  if (!rights || call.kind !== "edit" || !file) return undefined;
  const path = pathInside(run.directory ?? "/", file) ?? "";
  if (!isLasting(path)) return undefined;
  const text = (readText(file) ?? "").replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const [lines, after] = [text.split("\n"), edited(text, Object(call.input))];
  const isLost = statementsIn([{ path, kind: "memory", text, lines }]).some(
    (it) => !after.includes(it.text) && !rights.flagged?.includes(it.id),
  );
  if (!isLost) return undefined;
  const added = after.split("\n").filter((line) => !lines.includes(line));
  const read = filesRead(runs, run).map((it) => basename(it));
  const isNamed = (it: string): boolean =>
    it.endsWith("…") || added.some((line) => names(line, it));
  if ([...read, ...(rights.briefed ?? [])].some(isNamed)) return undefined;
  const reason =
    "A changed statement must name its evidence: a file that you have read and that is no note, " +
    'or the briefing\'s "rules", "services" or "run N". Without any, make it a suggestion.';
  return { decision: "deny", reason };
}
