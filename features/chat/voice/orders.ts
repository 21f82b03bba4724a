// Which words of a run were spoken. Labels stay in the ledger for ever, so they hold only a
// transcript's digest; the words are a line of the prompt, which can be erased.
import { markSet } from "../../../core/domain/index.ts";
import type { Kernel, Run, Runs } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { answerText, type Guarding, isDestructive } from "../../runs/index.ts";
import { idOf } from "../files/store.ts";
import { wording } from "./wording.ts";

const LONGEST_SHOWN = 1000;

/** The digest of each transcript. */
export const transcripts = markSet("spoken:");

export const isSpoken = (run: Run): boolean => transcripts.of(run).length > 0;

/** The run, the messages that joined it, and the same for each run that it works for. */
function ordersBehind(runs: Runs, run: Run): Run[] {
  const parent = run.parent === undefined ? undefined : runs.get(run.parent);
  const own = runs.lineage(run).flatMap((it) => [it, ...runs.joinedTo(it)]);
  return [...(parent ? ordersBehind(runs, parent) : []), ...own];
}

export function guardSpoken(kernel: Kernel, run: Run, call: ToolCall): Guarding | undefined {
  if (!isDestructive(call)) return undefined;
  const orders = ordersBehind(kernel.runs, run).filter(isSpoken);
  if (orders.length === 0) return undefined;
  const lines = orders.flatMap((order) => {
    const { id, prompt } = order;
    const digests = new Set(transcripts.of(order));
    const answers = kernel.questions.of(id).flatMap((it) => (it.grants ? [] : answerText(it)));
    const heard = [...prompt.split("\n"), ...answers].filter((line) => digests.has(idOf(line)));
    // Of words that picked an option, only the option is kept.
    return heard.length > 0 ? heard : answers.slice(-1);
  });
  const shown = [...new Set(lines)].map((line) => `> ${literal(excerpt(line, LONGEST_SHOWN))}`);
  const reason = [wording[run.language ?? "en"].wasSpoken, ...shown].join("\n\n");
  return { decision: "ask", reason, destructive: true };
}
