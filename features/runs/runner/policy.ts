// The one place where a call is held against its run's scope and permissions. For a sandboxed
// command the operating system does that, so nothing here reads its words.
import { resolve } from "node:path";
import type { Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import type { Scope } from "../../../core/ports/scope.ts";
import { isInside, mayBeInside } from "../../../core/system/paths.ts";
import type { Guarding } from "../hooks.ts";
import { innermost, programOf, type ShellCommand } from "./shell.ts";
import { isExecutedName } from "./survey.ts";

/** What Claude Code runs unasked as edits, on a machine where a run has no scope. */
const EDITORS = ["sed", "cp", "mv", "tee", "ln", "touch", "rm", "install"];

export function isReadOnly({ kind }: ToolCall): boolean {
  return kind === "read" || kind === "inert" || kind === "plan";
}

export function isHidden({ hidden, shown }: Scope, path: string): boolean {
  const isOpened = (folder: string): boolean =>
    shown.some((it) => isInside(it, path) && isInside(folder, it));
  return hidden.some((folder) => mayBeInside(folder, path) && !isOpened(folder));
}

function mayRead(scope: Scope, path: string): boolean {
  // A file tool reads these as the agent's process, whose environment holds its sign-in.
  if (isHidden(scope, path) || ["/proc", "/dev"].some((it) => mayBeInside(it, path))) return false;
  return (scope.sandboxed && !scope.narrow) || scope.shown.some((it) => isInside(it, path));
}

/** Whether the call can do nothing but what the scope allows. */
export function isWithin(scope: Scope, call: ToolCall): boolean {
  const { kind, tool, paths, sandbox } = call;
  if (sandbox) return scope.sandboxed;
  const holdsHidden = (path: string): boolean =>
    tool !== "Glob" && scope.hidden.some((it) => mayBeInside(path, it));
  const mayWrite = (path: string): boolean =>
    scope.writes.some((it) => isInside(it, path)) &&
    !scope.readOnly.some((it) => mayBeInside(it, path)) &&
    !isHidden(scope, path);
  if (kind === "edit") return paths.length > 0 && paths.every(mayWrite);
  if (kind !== "read" || paths.length === 0) return false;
  return paths.every((path) => mayRead(scope, path) && !holdsHidden(path));
}

function writtenBy(command: ShellCommand): string[] {
  const [program, operands] = [programOf(command), command.words.slice(1)];
  const isInPlace = program !== "sed" || operands.some((it) => /^(-\w*i|--in-place)/.test(it));
  return [...command.writes, ...(EDITORS.includes(program) && isInPlace ? operands : [])];
}

/**
 * Whether the call changes what is later run with nobody asked. Of a command it can only tell what
 * its words say, which serves where no sandbox holds it.
 */
export function changesExecuted(run: Run, call: ToolCall, executed: string[]): boolean {
  if (run.permissions === "full") return false;
  const named = innermost(call.command ?? "")
    .flatMap(writtenBy)
    .map((word) => resolve(call.directory ?? run.directory ?? "/", word));
  return (call.kind === "edit" ? call.paths : named).some(
    (path) =>
      isExecutedName(path, run.directory ?? "/") || executed.some((it) => mayBeInside(it, path)),
  );
}

/** `files` were prepared for the run to read. */
export function readsPrepared({ kind, paths }: ToolCall, files: string[]): boolean {
  const isPrepared = (path: string): boolean => files.some((it) => isInside(it, path));
  return kind === "read" && paths.length > 0 && paths.every(isPrepared);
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
