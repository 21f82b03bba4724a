// What may run unasked, beyond the agent's own permissions. These rules stop mistakes; only the
// sandbox stops intent.
import { isAbsolute, relative } from "node:path";
import type { Run } from "../../kernel/index.ts";
import type { ToolCall } from "../../ports/agent.ts";
import type { Guarding } from "../../ports/feature.ts";
import type { Words } from "./wording.ts";

/** Files that make, git, an agent or a shell executes later, with nobody asked. */
const EXECUTED =
  /(^|[\s/'"=>])((GNU)?makefile|[^\s/]+\.mk|\.mcp\.json|\.envrc|\.claude|\.codex|\.git)($|[\s/'";&|)])/i;
/** Where Claude Code drafts a plan, which is shown for approval when it is finished. */
const PLAN = /\/\.claude\/plans\/[\w-]+\.md$/;
/** The commands that an agent may run unasked as edits. */
const WRITES =
  /(^|[^\d&])>(?!&| *\/dev\/null)|\b(sed +(-\S+ +)*(-\w*i|--in-place)|cp|mv|tee|ln|touch|rm|install)\b/;

export function isReadOnly({ kind }: ToolCall): boolean {
  return kind === "read" || kind === "inert" || kind === "plan";
}

function isInside(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way.split("/")[0] !== ".." && !isAbsolute(way);
}

export function editsExecutable(call: ToolCall): boolean {
  if (call.kind === "edit")
    return call.paths.some((path) => EXECUTED.test(path) && !PLAN.test(path));
  return call.command !== undefined && EXECUTED.test(call.command) && WRITES.test(call.command);
}

/** What the run's permissions say of a call. `files` were prepared for the run to read. */
export function byPermissions(
  run: Run,
  call: ToolCall,
  files: string[],
  words: Words,
): Guarding | undefined {
  const reads = (roots: string[]): boolean =>
    call.kind === "read" && call.paths.every((path) => roots.some((root) => isInside(root, path)));
  if (call.paths.length > 0 && reads(files)) return { decision: "allow" };
  if (run.permissions !== "full" && editsExecutable(call))
    return { decision: "ask", reason: words.executed };
  return undefined;
}

/** Whether a run with few rights must ask for a call that its agent may allow by itself. */
export function exceedsReading(run: Run, call: ToolCall): boolean {
  // An agent runs `grep` or `git log` unasked, and those reach the owner's notes.
  if (run.trust !== "owner" && run.permissions === "ask" && call.kind === "command") return true;
  if (run.permissions !== "read" || call.kind === "spotter" || call.kind === "inert") return false;
  return call.kind !== "read" || !call.paths.every((path) => isInside(run.directory ?? "", path));
}

export function strictest(guardings: (Guarding | undefined)[]): Guarding | undefined {
  const asks = guardings.filter((guarding) => guarding?.decision === "ask");
  const reason = [...new Set(asks.map((ask) => ask.reason))].join("\n\n");
  const ask = asks[0] && { ...asks[0], reason, destructive: asks.some((it) => it.destructive) };
  const first = (decision: string): Guarding | undefined =>
    guardings.find((it) => it?.decision === decision);
  return first("deny") ?? ask ?? first("allow");
}
