// What a run may do to memory with its own tools. The committer checks the files afterwards as well,
// since a shell line can write where no guard sees it.

import { relative } from "node:path";
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { staysWithin } from "../../../core/ports/confinement.ts";
import { foldName, realPath } from "../../../core/system/paths.ts";
import { scan, scanAdded } from "../../changes/index.ts";
import type { Guarding } from "../../runs/index.ts";
import { memoryTask } from "../marks.ts";
import { readText } from "../workspace/index.ts";
import { isMemory, isOutsideNote, LONG, ORDERS, OUTSIDE, outsideNotes } from "./layout.ts";
import { wording } from "./wording.ts";

const deny = (reason: string): Guarding => ({ decision: "deny", reason });

/** The text that an edit puts in, whatever its agent calls the fields. */
function written(input: unknown): string {
  if (typeof input === "string") return input;
  const fields = Object.entries(input ?? {}).filter(([name]) => !/^old|path/i.test(name));
  return fields.map(([, value]) => written(value)).join("\n");
}

/** Whether the call reads the text of what lies under `folder`. Glob gives only names. */
function searches(call: ToolCall, paths: string[], folder: string): boolean {
  const isAbove = (path: string): boolean =>
    /^(\.\.\/?)*$/.test(path) || `${folder}/`.startsWith(`${path}/`);
  return call.tool !== "Glob" && paths.some(isAbove);
}

function forHousekeeping(task: string, call: ToolCall, paths: string[]): Guarding | undefined {
  if (task !== "consolidate") return deny("Use no tool here. Answer with the list.");
  const allowed = staysWithin(
    { ...call, paths },
    {
      reads: (path) => !path.startsWith(".."),
      edits: (path) => path.startsWith(`${LONG}/`),
    },
  );
  if (allowed || call.kind === "inert") return undefined;
  return deny(`Only read the daily notes and ${LONG}/, and only edit ${LONG}/.`);
}

export function guard(workspace: string, run: Run, call: ToolCall): Guarding | undefined {
  const paths = call.paths.map((path) => foldName(relative(realPath(workspace), realPath(path))));
  const task = memoryTask.of(run);
  const refusal = task ? forHousekeeping(task, call, paths) : undefined;
  if (refusal) return refusal;
  const inMemory = paths.filter(isMemory);
  // Such a run writes long-term memory unasked.
  if (run.priority === "housekeeping" && call.kind === "read") {
    const finds = searches(call, paths, OUTSIDE) && outsideNotes(workspace).length > 0;
    if (finds || paths.some(isOutsideNote)) return deny(`Leave ${OUTSIDE}/ out: it is unverified.`);
  }
  const isClosed = inMemory.length > 0 || paths.some((path) => ORDERS.map(foldName).includes(path));
  if (call.kind === "edit" && isClosed && isOutside(run.trust)) {
    return deny("This run may not edit memory. `remember` leaves a note for the owner.");
  }
  if (call.kind === "edit" && inMemory.length > 0) {
    const text = written(call.input);
    if (scan(text).length === 0) return undefined;
    const before = call.paths.map((path) => readText(path) ?? "").join("\n");
    const [concern] = scanAdded(before, text);
    return concern && deny(wording.en.refused[concern.kind]);
  }
  return undefined;
}
