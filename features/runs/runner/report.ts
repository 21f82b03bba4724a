// How runs are described to people.
import type { Base } from "../../../core/domain/index.ts";
import type { Call, Run } from "../../../core/kernel/index.ts";
import { code, excerpt, formatDuration, literal } from "../../../core/ports/wording.ts";
import { formatDollars } from "../quota/index.ts";
import type { Words } from "./wording.ts";

const LISTED_CALLS = 15;
const LISTED_TOOLS = 5;

/** One line of Markdown that says which run is meant. */
export function titleOf(run: Run): string {
  return literal(excerpt(run.title ?? run.rule?.name ?? (run.prompt || run.kind), 80));
}

/** Such as `[opus | Bash x8, Edit x2 | 59s | $0.980]`. */
export function footerOf(run: Run, { kernel }: Pick<Base, "kernel" | "timezone">): string {
  const now = kernel.now();
  const counts = new Map<string, number>();
  for (const { tool, state } of kernel.runs.callsOf(run.id)) {
    const name = tool.replace(/^mcp__.+?__/, "");
    if (state !== "refused" && state !== "asked") counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const tools = [...counts]
    .sort(([, one], [, other]) => other - one)
    .map(([tool, count]) => `${tool} x${count}`);
  const { usage = { dollars: 0 } } = run;
  const parts = [
    usage.model ?? run.profile,
    [...tools.slice(0, LISTED_TOOLS), ...(tools.length > LISTED_TOOLS ? ["…"] : [])].join(", "),
    formatDuration(now - (run.startedAt ?? now)),
    formatDollars(usage),
    (usage.context ?? 0) > 0.5 && `context ${Math.round((usage.context ?? 0) * 100)}%`,
  ];
  return `[${parts.filter(Boolean).join(" | ")}]`;
}

export function listCalls(calls: Call[], words: Words): string {
  const lines = calls
    .slice(-LISTED_CALLS)
    .map(
      ({ tool, summary, state }) =>
        `- ${code(`${tool}: ${excerpt(summary, 100)}`)} (${words.callStates[state]})`,
    );
  const earlier = calls.length - lines.length;
  return [...(earlier > 0 ? [`- ${words.earlier(earlier)}`] : []), ...lines].join("\n");
}
